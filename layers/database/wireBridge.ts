/**
 * Lets `pg` connections share PGlite's one session. A connection has the engine to itself from its first message
 * until it is outside a transaction again, so none ever sees another's results or uncommitted rows.
 */
import type { PGlite } from "@electric-sql/pglite"
import type { Duplex } from "node:stream"
import { clientMessages, encodeMessage, serverMessages } from "./wireMessages.js"

const COPY_FROM_CLIENT = /^\s*COPY\s[^;]*\sFROM\s+STDIN\b/i
const READY_FOR_COPY = encodeMessage("G", new Uint8Array(3))
const ABANDON_TRANSACTION = Buffer.concat([encodeMessage("S"), encodeMessage("Q", Buffer.from("ROLLBACK\0"))])
const IDLE = "I".charCodeAt(0)

/** The messages after which a client waits for an answer: startup, Query, Sync, Flush, CopyDone and CopyFail. */
const AWAITS_ANSWER = new Set(["startup", "Q", "S", "H", "c", "f"])

export interface Bridge {
  /** Resolves when the connection has closed, and the engine is free of it. */
  readonly serve: (connection: Duplex) => Promise<void>
}

export const wireBridge = (engine: PGlite): Bridge => {
  let lastTurn = Promise.resolve()
  const takeTurn = async (): Promise<() => void> => {
    const previous = lastTurn
    let end!: () => void
    lastTurn = new Promise((resolve) => (end = resolve))
    await previous
    return end
  }

  const execute = async (input: Buffer): Promise<Buffer> => {
    const output: Array<Buffer> = []
    await engine.execProtocolRawStream(input, { onRawData: (bytes) => output.push(Buffer.from(bytes)) })
    return Buffer.concat(output)
  }

  const serve = async (connection: Duplex): Promise<void> => {
    let endTurn: (() => void) | undefined
    let unsent: Array<Buffer> = []
    let isCopying = false
    try {
      for await (const { bytes, type } of clientMessages(connection)) {
        if (type === "X") break
        unsent.push(bytes)
        // The engine cannot pause for input, so it gets a COPY together with all of its data.
        if (type === "Q" && COPY_FROM_CLIENT.test(bytes.toString("utf8", 5))) {
          isCopying = true
          connection.write(READY_FOR_COPY)
        } else if (AWAITS_ANSWER.has(type)) {
          endTurn ??= await takeTurn()
          const output = await execute(Buffer.concat(unsent))
          const answers = isCopying
            ? Array.from(serverMessages(output), ({ bytes, type }) => (type === "G" ? Buffer.alloc(0) : bytes))
            : [output]
          connection.write(Buffer.concat(answers))
          unsent = []
          isCopying = false
          if (type !== "H" && output.at(-1) === IDLE) {
            endTurn()
            endTurn = undefined
          }
        }
      }
    } finally {
      connection.destroy()
      if (endTurn !== undefined) await execute(ABANDON_TRANSACTION).finally(endTurn)
    }
  }
  return { serve }
}
