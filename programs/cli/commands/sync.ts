import * as Command from "@effect/cli/Command"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Catalog } from "../../../services/Catalog.js"
import { Synchronizer, type SyncRequest } from "../../../services/Synchronizer.js"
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
  full: flag("full", "Read everything, past the watermark or the same as last time."),
  enqueue,
  actor,
  json
}

type Options = Omit<SyncRequest, "requestedBy"> & { readonly actor: string; readonly json: boolean }

const Syncing = Layer.provideMerge(Layer.merge(SyncLive, ExportLive), ExistingStore)

const runNow = Effect.fnUntraced(function* ({ actor, json, ...request }: Options) {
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
})

export const sync = Command.make("sync", config, ({ enqueue, ...options }) =>
  Effect.gen(function* () {
    if (!enqueue) return yield* runNow(options)
    const domain = yield* (yield* Catalog).domain(options.domain)
    const job = syncJob(domain, yield* findSource(domain, options.source), options.dryRun, options.full)
    yield* printQueued({ ...job, requestedBy: options.actor }, options.json)
  }).pipe(Effect.provide(Syncing))
).pipe(Command.withDescription("Bring a Source's changes into its Kind, now."))

// Every run reads the failed rows again: a snapshot with one is never skipped, and a watermark stops short of it.
export const retryDeadLetters = Command.make("retry", { domain, source: config.source, actor, json }, (options) =>
  Effect.provide(runNow(options), Syncing)
).pipe(Command.withDescription("Read the rows that failed again, in a run now."))
