import { SqlError } from "@effect/sql/SqlError"
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import type { Scope } from "effect/Scope"
import { createHash } from "node:crypto"
import { once } from "node:events"
import { existsSync } from "node:fs"
import { mkdir, writeFile } from "node:fs/promises"
import { createRequire } from "node:module"
import { join } from "node:path"
import type { Duplex } from "node:stream"
import { MessageChannel, Worker } from "node:worker_threads"
import type pg from "pg"
import { DatabaseMissing, DatabaseUnavailable } from "../../services/Database.js"
import { messageOf } from "../../src/text/phrases.js"
import { type Engine, openPool, openSession } from "./Engine.js"
import { fileLock } from "./fileLock.js"
import { portStream } from "./portStream.js"
import { share, socketAt, socketPath } from "./sharing.js"
import { upkeep } from "./upkeep.js"
import type { EngineRequest } from "./wireBridge.js"

/** `create` makes the database if there is none. `host` stays, and lets the commands of other processes in. */
export type Visit = "use" | "create" | "host"

const UPKEEP_INTERVAL = "1 minute"

const CUT_OFF =
  "The worker that has the embedded database cut this command off: it stopped, or had waited 30 s for the command's output to be read. Run it again, and send long output to a file."

const startThread = (dataFolder: string) =>
  Effect.acquireRelease(
    Effect.tryPromise(async () => {
      const thread = new Worker(createRequire(import.meta.url).resolve("#embedded-engine"), { workerData: dataFolder })
      // A thread that fails closes its connections, and their queries report it.
      const exited = new Promise((resolve) => thread.on("error", () => undefined).once("exit", resolve))
      await once(thread, "message")
      return { thread, exited }
    }),
    ({ exited, thread }) => Effect.promise(() => (thread.postMessage("stop" satisfies EngineRequest), exited))
  )

/** What `pg` takes in place of a socket. */
const socketTo = (thread: Worker, isGuest: boolean): Duplex => {
  const { port1, port2 } = new MessageChannel()
  thread.postMessage({ port: port2, isGuest } satisfies EngineRequest, [port2])
  const stream = portStream(port1)
  const nothing = () => stream
  return Object.assign(stream, {
    connect: () => process.nextTick(() => stream.emit("connect")),
    setNoDelay: nothing,
    ref: nothing,
    unref: nothing
  })
}

/** Every option is given, so that no PG* variable that is meant for a server applies here. */
const configOver = (stream: () => Duplex): pg.PoolConfig => ({
  user: "postgres",
  database: "postgres",
  ssl: false,
  options: " ",
  stream
})

const own = Effect.fnUntraced(function* (dataFolder: string, sharedAt: string | undefined, grace_s: number) {
  const { thread } = yield* startThread(dataFolder)
  const config = configOver(() => socketTo(thread, false))
  const pool = yield* openPool(config)
  yield* Effect.addFinalizer((exit) => (Exit.isInterrupted(exit) ? Effect.void : upkeep(pool)))
  yield* upkeep(pool).pipe(Effect.delay(UPKEEP_INTERVAL), Effect.forever, Effect.interruptible, Effect.forkScoped)
  if (sharedAt !== undefined) yield* share(sharedAt, () => socketTo(thread, true), grace_s)
  return config
})

/** PGlite has no lock of its own, and two processes in one folder lose data. So this waits to own it, or to be let in. */
const enter = Effect.fnUntraced(function* (folder: string, runFolder: string, visit: Visit, grace_s: number) {
  const tryToOwn = yield* fileLock(join(folder, "lock"), (cause) => new Cause.UnknownException(cause))
  const path = yield* socketPath(runFolder)
  const isCutOff = yield* Effect.makeLatch()
  const asGuest = configOver(() => socketAt(path, () => isCutOff.unsafeOpen()))
  const role = yield* Effect.gen(function* () {
    for (let tries = 1; ; tries++) {
      if (yield* tryToOwn) return "owner"
      // This connection stays open, which tells the owner that a command is under way.
      if (visit !== "host" && existsSync(path) && (yield* Effect.isSuccess(openSession(asGuest)))) return "guest"
      if (tries === 50) yield* Effect.logInfo(`Waiting for another process to finish with the database in ${folder}.`)
      yield* Effect.sleep("40 millis")
    }
  })
  if (role === "guest") {
    yield* isCutOff.close
    yield* Effect.forkScoped(Effect.interruptible(isCutOff.whenOpen(Effect.logWarning(CUT_OFF))))
    return asGuest
  }
  return yield* own(join(folder, "postgres"), visit === "host" ? path : undefined, grace_s)
})

export const openEmbedded = (
  folder: string,
  visit: Visit,
  grace_s: number
): Effect.Effect<Engine, DatabaseMissing | DatabaseUnavailable, Scope> =>
  Effect.gen(function* () {
    if (visit !== "create" && !existsSync(join(folder, "postgres"))) return yield* new DatabaseMissing({ folder })
    const runFolder = join(folder, "run")
    const config = yield* Effect.tryPromise(async () => {
      const isNew = (await mkdir(folder, { recursive: true, mode: 0o700 })) !== undefined
      if (isNew) await writeFile(join(folder, ".gitignore"), "*\n")
      // The socket asks for no password, so its folder keeps other users out.
      await mkdir(runFolder, { recursive: true, mode: 0o700 })
    }).pipe(
      Effect.zipRight(enter(folder, runFolder, visit, grace_s)),
      Effect.mapError(
        ({ cause }) =>
          new DatabaseUnavailable({
            message: `The embedded database in ${folder} cannot be opened: ${messageOf(cause)}. Check the folder, or set database.dsn.`
          })
      )
    )
    return {
      config,
      maintenanceConfig: config,
      // Advisory locks exclude nothing within PGlite's one session.
      tryLock: (name) =>
        fileLock(
          join(runFolder, `${createHash("sha256").update(name).digest("hex").slice(0, 32)}.lock`),
          (cause) => new SqlError({ cause })
        ).pipe(
          Effect.flatten,
          Effect.map((isHeld) => (isHeld ? { lost: Effect.never } : undefined))
        ),
      disconnect: () => Effect.void
    }
  })
