/**
 * Lets `pg` connections share PGlite's one session. A connection has the engine to itself from its first message
 * until it is outside a transaction again, so none ever sees another's results or uncommitted rows.
 */
import type { PGlite } from "@electric-sql/pglite"
import type { Duplex } from "node:stream"
import type { MessagePort } from "node:worker_threads"
import { clientMessages, encodeMessage, serverMessages } from "./wireMessages.js"

const COPY_FROM_CLIENT = /^\s*COPY\s[^;]*\sFROM\s+STDIN\b/i
const LISTEN = /^LISTEN\s/
const READY_FOR_COPY = encodeMessage("G", new Uint8Array(3))
const ABANDON_TRANSACTION = Buffer.concat([encodeMessage("S"), encodeMessage("Q", Buffer.from("ROLLBACK\0"))])
const IDLE = "I".charCodeAt(0)

/** The messages after which a client waits for an answer: startup, Query, Sync, Flush, CopyDone and CopyFail. */
const AWAITS_ANSWER = new Set(["startup", "Q", "S", "H", "c", "f"])

/** A command that is paused in a transaction, as behind a pager, would hold up the worker for as long. */
const GUEST_SILENCE_MS = 30_000

export type EngineRequest = { readonly port: MessagePort; readonly isGuest: boolean } | "stop"

export interface Bridge {
  /** Resolves when the connection has closed, and the engine is free of it. A guest is another process. */
  readonly serve: (connection: Duplex, isGuest: boolean) => Promise<void>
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

  // The one session hears each notification in its answer to whoever sent it.
  const listeners = new Set<Duplex>()
  const passOnNotifications = (output: Buffer): void => {
    if (listeners.size === 0) return
    for (const { bytes, type } of serverMessages(output)) {
      if (type === "A") for (const listener of listeners) listener.write(bytes)
    }
  }

  const serve = async (connection: Duplex, isGuest: boolean): Promise<void> => {
    let silence: NodeJS.Timeout | undefined
    let endTurn: (() => void) | undefined
    let unsent: Array<Buffer> = []
    let isCopying = false
    try {
      for await (const { bytes, type } of clientMessages(connection)) {
        if (type === "X") break
        unsent.push(bytes)
        const query = type === "Q" ? bytes.toString("utf8", 5) : ""
        if (LISTEN.test(query)) listeners.add(connection)
        // The engine cannot pause for input, so it gets a COPY together with all of its data.
        if (COPY_FROM_CLIENT.test(query)) {
          isCopying = true
          connection.write(READY_FOR_COPY)
        } else if (AWAITS_ANSWER.has(type)) {
          clearTimeout(silence)
          endTurn ??= await takeTurn()
          const output = await execute(Buffer.concat(unsent))
          const answers = isCopying
            ? Array.from(serverMessages(output), ({ bytes, type }) => (type === "G" ? Buffer.alloc(0) : bytes))
            : [output]
          connection.write(Buffer.concat(answers))
          passOnNotifications(output)
          unsent = []
          isCopying = false
          if (type !== "H" && output.at(-1) === IDLE) {
            endTurn()
            endTurn = undefined
          } else if (isGuest) {
            silence = setTimeout(() => connection.end(), GUEST_SILENCE_MS)
          }
        }
      }
    } finally {
      clearTimeout(silence)
      listeners.delete(connection)
      connection.destroy()
      if (endTurn !== undefined) await execute(ABANDON_TRANSACTION).finally(endTurn)
    }
  }
  return { serve }
}
