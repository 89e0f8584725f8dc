import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import * as Struct from "effect/Struct"
import { Catalog } from "../../services/Catalog.js"
import { Settings } from "../../services/Settings.js"
import { Synchronizer } from "../../services/Synchronizer.js"
import { findSource } from "../../src/schema/lookup.js"
import { handler, JobBlocked, JobFailed } from "./handler.js"

const Payload = Schema.Struct({
  source: Schema.String,
  dry_run: Schema.optional(Schema.Boolean),
  full: Schema.optional(Schema.Boolean)
})

/** A job that names no Domain is of the one that has its Source. */
const domainsWith = Effect.fnUntraced(function* (source: string) {
  return (yield* (yield* Catalog).current).filter((domain) => Either.isRight(findSource(domain, source)))
})

export const sourceSync = handler(Payload, ({ domain, fence, job, payload: { dry_run, full, source } }) =>
  Effect.gen(function* () {
    const candidates = job.domain === null ? yield* domainsWith(source) : []
    const report = yield* (yield* Synchronizer).sync({
      domain: candidates.length === 1 ? candidates[0]!.name : yield* domain,
      source,
      dryRun: dry_run,
      full,
      trigger: job.schedule === null ? "manual" : "schedule",
      requestedBy: job.requested_by ?? (yield* Settings).scribe.worker.principal,
      fence
    })
    return { result: Struct.omit(report, "row_errors", "unmapped_columns") }
  }).pipe(
    Effect.catchTags({
      SourceBusy: () => new JobBlocked(),
      RunFailed: (failure): Effect.Effect<never, Error> => {
        const { isPassing, message, report } = failure
        const wasCancelled = report.status !== "failed"
        return isPassing && !wasCancelled
          ? failure
          : new JobFailed({ message, wasCancelled, result: { run: report.run, source: report.source } })
      }
    })
  )
)
