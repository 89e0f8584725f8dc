import * as Cause from "effect/Cause"
import * as Data from "effect/Data"
import * as Effect from "effect/Effect"
import { explainFailure } from "../../services/Database.js"
import { SettingsInvalid } from "../../services/Settings.js"
import { printJson } from "./json.js"
import { warn } from "./output.js"

/** The command failed, and its result on standard output says so already. */
export class Reported extends Data.TaggedError("Reported")<{ readonly message: string }> {}

export class Refused extends Data.TaggedError("Refused")<{ readonly message: string }> {}

export class UsageError extends Data.TaggedError("UsageError")<{ readonly message: string }> {}

export const EXIT = { done: 0, failed: 1, usage: 2 } as const

/** Says in a sentence why the command failed, and gives its exit status. */
export const reportFailure = (cause: Cause.Cause<unknown>, asJson: boolean): Effect.Effect<number> =>
  Effect.gen(function* () {
    const error = Cause.squash(cause)
    const message = explainFailure(cause)
    yield* warn(message)
    if (asJson && !(error instanceof Reported)) yield* printJson({ status: "failed", error: message })
    return error instanceof SettingsInvalid || error instanceof UsageError ? EXIT.usage : EXIT.failed
  })
