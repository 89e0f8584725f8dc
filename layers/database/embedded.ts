import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import type { Scope } from "effect/Scope"
import { once } from "node:events"
import { existsSync } from "node:fs"
import { mkdir, writeFile } from "node:fs/promises"
import { createRequire } from "node:module"
import { join } from "node:path"
import type { Duplex } from "node:stream"
import { MessageChannel, Worker } from "node:worker_threads"
import { DatabaseMissing, DatabaseUnavailable } from "../../services/Database.js"
import { messageOf } from "../../src/text/phrases.js"
import { type Engine, openPool } from "./Engine.js"
import { lockFolder } from "./folderLock.js"
import { portStream } from "./portStream.js"
import { upkeep } from "./upkeep.js"

const UPKEEP_INTERVAL = "1 minute"

const startThread = (dataFolder: string, unavailable: (cause: unknown) => DatabaseUnavailable) =>
  Effect.acquireRelease(
    Effect.tryPromise({
      try: async () => {
        const thread = new Worker(createRequire(import.meta.url).resolve("#embedded-engine"), {
          workerData: dataFolder
        })
        // A thread that fails closes its connections, and their queries report it.
        const exited = new Promise((resolve) => thread.on("error", () => undefined).once("exit", resolve))
        await once(thread, "message")
        return { thread, exited }
      },
      catch: unavailable
    }),
    ({ exited, thread }) => Effect.promise(() => (thread.postMessage("stop"), exited))
  )

/** What `pg` takes in place of a socket. */
const socketTo = (thread: Worker): Duplex => {
  const { port1, port2 } = new MessageChannel()
  thread.postMessage(port2, [port2])
  const stream = portStream(port1)
  const nothing = () => stream
  return Object.assign(stream, {
    connect: () => process.nextTick(() => stream.emit("connect")),
    setNoDelay: nothing,
    ref: nothing,
    unref: nothing
  })
}

/** Opens the database in `folder` for this process alone, after waiting its turn. */
export const openEmbedded = (
  folder: string,
  mayCreate: boolean
): Effect.Effect<Engine, DatabaseMissing | DatabaseUnavailable, Scope> =>
  Effect.gen(function* () {
    const unavailable = (cause: unknown) =>
      new DatabaseUnavailable({
        message: `The embedded database in ${folder} cannot be opened: ${messageOf(cause)}. Check the folder, or set database.dsn.`
      })
    const dataFolder = join(folder, "postgres")
    if (!existsSync(dataFolder)) {
      if (!mayCreate) return yield* new DatabaseMissing({ folder })
      yield* Effect.tryPromise({
        try: async () => {
          const isNew = (await mkdir(folder, { recursive: true, mode: 0o700 })) !== undefined
          if (isNew) await writeFile(join(folder, ".gitignore"), "*\n")
        },
        catch: unavailable
      })
    }
    yield* lockFolder(folder, unavailable)
    const { thread } = yield* startThread(dataFolder, unavailable)

    // Every option is given, so that no PG* variable that is meant for a server applies here.
    const pool = yield* openPool({
      user: "postgres",
      database: "postgres",
      ssl: false,
      options: " ",
      stream: () => socketTo(thread)
    })
    // Nothing can cancel a statement here. Without a process id, an interrupted query does not wait in line to try.
    pool.on("connect", (client) => Object.assign(client, { processID: undefined }))
    yield* Effect.addFinalizer((exit) => (Exit.isInterrupted(exit) ? Effect.void : upkeep(pool)))
    yield* upkeep(pool).pipe(Effect.delay(UPKEEP_INTERVAL), Effect.forever, Effect.interruptible, Effect.forkScoped)

    // Advisory locks exclude nothing within one session, and no other process is in the folder.
    const locks = new Set<string>()
    const tryLock = (name: string) =>
      Effect.acquireRelease(
        Effect.sync(() => !locks.has(name) && Boolean(locks.add(name))),
        (isHeld) => Effect.sync(() => isHeld && locks.delete(name))
      )
    return { pool, tryLock }
  })
