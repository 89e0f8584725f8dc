import * as Effect from "effect/Effect"
import { createInterface } from "node:readline/promises"
import { UsageError } from "./failure.js"
import { defused } from "./output.js"

/** What cannot be undone asks first on a terminal, and needs --yes elsewhere. */
export const confirm = (yes: boolean, consequence: string): Effect.Effect<void, UsageError> =>
  Effect.gen(function* () {
    if (yes) return
    if (!process.stdin.isTTY || !process.stderr.isTTY) {
      return yield* new UsageError({ message: `${consequence} To go on, add --yes.` })
    }
    const terminal = yield* Effect.acquireRelease(
      Effect.sync(() => createInterface({ input: process.stdin, output: process.stderr, terminal: false })),
      (opened) => Effect.sync(() => opened.close())
    )
    const answer = yield* Effect.promise(() => terminal.question(`${defused(consequence)} Go on? [y/N] `))
    if (!/^y(es)?$/i.test(answer.trim())) return yield* new UsageError({ message: "Nothing was changed." })
  }).pipe(Effect.scoped)
