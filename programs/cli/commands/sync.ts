import * as Command from "@effect/cli/Command"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Catalog } from "../../../services/Catalog.js"
import { Synchronizer } from "../../../services/Synchronizer.js"
import { findSource } from "../../../src/schema/lookup.js"
import { syncJob } from "../../../src/worker/timetable.js"
import { ExportLive, SyncLive } from "../../layers.js"
import { ExistingStore } from "../environment.js"
import { Reported } from "../failure.js"
import { printJson } from "../json.js"
import { actor, argument, domain, dryRun, enqueue, flag, json } from "../options.js"
import { isTerminal, print, suggestNext } from "../output.js"
import { progressBar } from "../progressBar.js"
import { warnIfUnapplied } from "../unappliedSchema.js"
import { printQueued } from "../views/queued.js"
import { describeRun } from "../views/run.js"

const config = {
  domain,
  source: argument("SOURCE", "The Source's name or id."),
  dryRun,
  full: flag("full", "Read the input even when it is the one that last landed."),
  enqueue,
  actor,
  json
}

export const sync = Command.make("sync", config, ({ actor, enqueue, json, ...request }) =>
  Effect.gen(function* () {
    if (enqueue) {
      const domain = yield* (yield* Catalog).domain(request.domain)
      const job = syncJob(domain, yield* findSource(domain, request.source), request.dryRun, request.full)
      return yield* printQueued({ ...job, requestedBy: actor }, json)
    }
    const synchronizer = yield* Synchronizer
    const { failure, report } = yield* progressBar("saving").pipe(
      Effect.flatMap((onProgress) => synchronizer.sync({ ...request, requestedBy: actor, onProgress })),
      Effect.scoped,
      Effect.map((report) => ({ report, failure: undefined })),
      Effect.catchTag("RunFailed", ({ message, report }) => Effect.succeed({ report, failure: message }))
    )
    yield* json ? printJson(report) : print(describeRun(report))
    const domain = yield* (yield* Catalog).domain(request.domain)
    if (!json) yield* warnIfUnapplied(domain)
    if (failure !== undefined) return yield* new Reported({ message: failure })
    if (json || !isTerminal || report.dry_run) return
    if (report.merge === "open" || report.merge === "partial") {
      return yield* suggestNext("proposals", "show", request.domain, String(report.proposal))
    }
    if (report.rows_failed > 0) return yield* suggestNext("dead-letters", "list", request.domain, report.source)
    if (report.merge === "merged") {
      const source = yield* findSource(domain, report.source)
      yield* suggestNext("records", "list", request.domain, source.definition.target_kind)
    }
  }).pipe(Effect.provide(Layer.provideMerge(Layer.merge(SyncLive, ExportLive), ExistingStore)))
).pipe(Command.withDescription("Bring a Source's changes into its Kind, now."))
