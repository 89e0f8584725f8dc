import * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"
import { open } from "node:fs/promises"

/**
 * Gives a way to try for the operating system's lock on a file, which then lasts until the scope closes.
 * A crash frees it at once, and a paused owner keeps it. Two of these exclude each other within one process too.
 */
export const fileLock = <E>(
  path: string,
  failure: (cause: unknown) => E
): Effect.Effect<Effect.Effect<boolean, E>, E, Scope> =>
  Effect.gen(function* () {
    const { tryLock } = yield* Effect.tryPromise({ try: () => import("fs-native-extensions"), catch: failure })
    const file = yield* Effect.acquireRelease(
      Effect.tryPromise({ try: () => open(path, "a"), catch: failure }),
      (file) => Effect.promise(() => file.close())
    )
    return Effect.try({ try: () => tryLock(file.fd), catch: failure })
  })
