/** How a long-running owner of the embedded database lets commands in, through a socket in its folder. */
import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import type { Scope } from "effect/Scope"
import { createHash } from "node:crypto"
import { once } from "node:events"
import { mkdtemp, rm, symlink } from "node:fs/promises"
import { createServer, Socket } from "node:net"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { type Duplex, pipeline } from "node:stream"

/** macOS has the lowest limit on a socket's path. */
const LONGEST_PATH = 103

/** Where the socket in `folder` is reached. A path that is too long goes through a link, for the time of the scope. */
export const socketPath = (folder: string): Effect.Effect<string, Error, Scope> =>
  Effect.gen(function* () {
    if (process.platform === "win32") {
      return `\\\\.\\pipe\\lorebase-${createHash("sha256").update(folder).digest("hex")}`
    }
    if (Buffer.byteLength(join(folder, "socket")) <= LONGEST_PATH) return join(folder, "socket")
    const short = yield* Effect.acquireRelease(
      Effect.tryPromise(() => mkdtemp(join(tmpdir(), "lorebase-"))),
      (short) => Effect.promise(() => rm(short, { recursive: true, force: true }))
    )
    yield* Effect.tryPromise(() => symlink(folder, join(short, "to")))
    return join(short, "to", "socket")
  })

/** What `pg` takes in place of its own socket. */
export const socketAt = (path: string, onCutOff: () => void): Socket => {
  const socket = new Socket()
  socket.once("end", () => socket.writableEnded || onCutOff())
  const connect = socket.connect.bind(socket)
  return Object.assign(socket, { connect: () => connect(path) })
}

/** Call it while holding the folder's lock. When the scope closes, commands that are under way get the grace to end. */
export const share = (path: string, connect: () => Duplex, grace_s: number): Effect.Effect<void, Error, Scope> =>
  Effect.gen(function* () {
    const guests = new Set<Socket>()
    const server = createServer((socket) => {
      guests.add(socket.once("close", () => guests.delete(socket)))
      const engine = connect()
      pipeline(socket, engine, socket, () => engine.destroy())
    })
    yield* Effect.acquireRelease(
      Effect.tryPromise(async () => {
        // An owner that was killed leaves its socket behind.
        if (process.platform !== "win32") await rm(path, { force: true })
        await once(server.listen(path), "listening")
      }),
      () =>
        Effect.repeat(Effect.void, { until: () => guests.size === 0, schedule: Schedule.spaced("20 millis") }).pipe(
          Effect.interruptible,
          Effect.timeoutOption(grace_s * 1000),
          Effect.map(() => {
            server.close()
            for (const guest of guests) guest.destroy()
          })
        )
    )
  })
