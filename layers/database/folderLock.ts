import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import type { Scope } from "effect/Scope"
import { open } from "node:fs/promises"
import { join } from "node:path"
import type { DatabaseUnavailable } from "../../services/Database.js"

/**
 * Waits for the folder's turn. PGlite has no lock of its own, and two processes in one folder lose data.
 * This is the operating system's lock, so a crash frees it at once and a paused owner keeps it.
 */
export const lockFolder = (
  folder: string,
  unavailable: (cause: unknown) => DatabaseUnavailable
): Effect.Effect<void, DatabaseUnavailable, Scope> =>
  Effect.gen(function* () {
    const { tryLock } = yield* Effect.tryPromise({ try: () => import("fs-native-extensions"), catch: unavailable })
    const file = yield* Effect.acquireRelease(
      Effect.tryPromise({ try: () => open(join(folder, "lock"), "a"), catch: unavailable }),
      (file) => Effect.promise(() => file.close())
    )
    const turn = Effect.try({ try: () => tryLock(file.fd), catch: unavailable }).pipe(
      Effect.repeat({ until: (isHeld) => isHeld, schedule: Schedule.spaced("40 millis") })
    )
    const notice = Effect.logInfo(`Waiting for another command to finish with the database in ${folder}.`)
    yield* Effect.raceFirst(turn, notice.pipe(Effect.delay("2 seconds"), Effect.zipRight(Effect.never)))
  })
