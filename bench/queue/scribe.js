/** Scribe's own worker with one empty job type. The suite bundles this: node BUNDLE DSN SLOTS drain|latency */
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import { handler } from "../../layers/jobs/handler.js"
import { JobHandlersLive } from "../../layers/jobs/JobHandlersLive.js"
import { SettingsLive } from "../../layers/settings/SettingsLive.js"
import { WorkerLive } from "../../layers/worker/WorkerLive.js"
import { JsonLog } from "../../programs/cli/jsonLog.js"
import { ExportLive, preparedDatabase, StoreLive } from "../../programs/layers.js"
import { Worker } from "../../services/Worker.js"
import { latencyProbe } from "./latency.js"

const [dsn, slots, mode] = process.argv.slice(2)
const probe = latencyProbe(dsn, "SELECT lorebase.enqueue_job('empty')")
const empty = handler(Schema.Struct({}), () => Effect.sync(() => (probe.started(), { result: {} })))
const environment = { LOREBASE__DATABASE__DSN: dsn, LOREBASE__SCRIBE__WORKER__CONCURRENCY: slots }

await Effect.flatMap(Worker, ({ run, runDue }) =>
  mode === "latency" ? Effect.raceFirst(run, Effect.promise(probe.measure)) : runDue()
).pipe(
  Effect.provide(
    WorkerLive.pipe(
      Layer.provide(JobHandlersLive({ empty })),
      Layer.provide(StoreLive),
      Layer.provide(preparedDatabase("use"))
    )
  ),
  Effect.provide(Layer.merge(JsonLog, ExportLive)),
  Effect.provide(SettingsLive({ environment, workingFolder: process.cwd() })),
  Effect.runPromise
)
