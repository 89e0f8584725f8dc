import * as Effect from "effect/Effect"
import { JobQueue } from "../../../services/JobQueue.js"
import type { NewJob } from "../../../src/worker/jobs.js"
import { printJson } from "../json.js"
import { print, warn } from "../output.js"

export const NO_WORKER =
  "No worker is running. Start one with lorebase-scribe, or run what is due with lorebase-scribe once."

export const warnIfNoWorker = Effect.gen(function* () {
  if ((yield* (yield* JobQueue).workers).length === 0) yield* warn(NO_WORKER)
})

export const printQueued = Effect.fnUntraced(function* (job: NewJob, json: boolean) {
  const id = yield* (yield* JobQueue).enqueue(job)
  yield* json ? printJson({ job: id }) : Effect.zipRight(print([`Queued as job ${id}.`]), warnIfNoWorker)
})
