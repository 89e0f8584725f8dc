import * as Command from "@effect/cli/Command"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { Visit } from "../../../layers/database/embedded.js"
import { counted } from "../../../src/text/phrases.js"
import { seconds, wholeNumber } from "../../../src/yaml/scalars.js"
import { BackgroundLive, ExportLive, preparedDatabase, StoreLive } from "../../layers.js"
import { jobsIn, work, workOnce } from "../../worker.js"
import { processSettings } from "../environment.js"
import { Refused } from "../failure.js"
import { printJson } from "../json.js"
import { JsonLog } from "../jsonLog.js"
import { argument, json, limit, optional } from "../options.js"
import { print } from "../output.js"
import { checkLiveness } from "../probe.js"
import { untilStopped } from "../signals.js"

const inBackground =
  (visit: Visit) =>
  <A, E>(effect: Effect.Effect<A, E, Effect.Effect.Context<typeof work | ReturnType<typeof workOnce>>>) =>
    effect.pipe(
      Effect.provide(BackgroundLive.pipe(Layer.provideMerge(StoreLive), Layer.provide(preparedDatabase(visit)))),
      Effect.provide(ExportLive.pipe(Layer.provideMerge(JsonLog), Layer.provideMerge(processSettings())))
    )

export const worker = Command.make("worker", {}, () =>
  work.pipe(
    Effect.onInterrupt(() => Effect.logInfo("The worker has stopped.")),
    inBackground("host"),
    untilStopped
  )
).pipe(Command.withDescription("Run jobs and schedules until stopped. This is the default."))

export const once = Command.make("once", { limit: limit("The most jobs to run."), json }, ({ json, limit }) =>
  Effect.gen(function* () {
    const endings = yield* inBackground("use")(workOnce(limit))
    const jobs = jobsIn(endings)
    const detail = Object.entries(endings).map(([ending, count]) => `${count} ${ending}`)
    yield* json
      ? printJson({ jobs, succeeded: 0, failed: 0, retried: 0, ...endings })
      : print([jobs === 0 ? "No job is due." : `Ran ${counted(jobs, "job")}: ${detail.join(", ")}.`])
  })
).pipe(Command.withDescription("Run what is due, then exit."))

const livenessConfig = {
  file: argument("FILE", "The file in scribe.worker.liveness_file."),
  maxAge: optional("max-age", "In seconds. By default three of the worker's intervals.", seconds(0)),
  minSlots: optional("min-slots", "The fewest live slots. By default 1.", wholeNumber(0)),
  maxStoreAge: optional("max-store-age", "The most seconds since the worker reached the database.", seconds(0)),
  json
}

export const liveness = Command.make("liveness", livenessConfig, ({ file, json, ...limits }) =>
  Effect.suspend(() => {
    const message = checkLiveness(file, limits)
    return message !== undefined ? new Refused({ message }) : json ? printJson({ status: "alive" }) : Effect.void
  })
).pipe(Command.withDescription("Exit with 0 when a worker is alive. It needs no database."))
