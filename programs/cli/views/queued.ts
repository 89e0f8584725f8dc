import * as Effect from "effect/Effect"
import { JobQueue } from "../../../services/JobQueue.js"
import type { NewJob } from "../../../src/worker/jobs.js"
import { printJson } from "../json.js"
import { print, warn } from "../output.js"

export const NO_WORKER =
  "No worker is running. Start one with lorebase-scribe, or run what is due with lorebase-scribe once."

export const warnIfNoWorker = Effect.fnUntraced(function* (type: string) {
  const workers = yield* (yield* JobQueue).workers
  if (workers.some(({ types }) => types.length === 0 || types.includes(type))) return
  yield* warn(workers.length === 0 ? NO_WORKER : `No running worker takes ${type} jobs. See scribe.worker.types.`)
})

export const printQueued = Effect.fnUntraced(function* (job: NewJob, json: boolean) {
  const id = yield* (yield* JobQueue).enqueue(job)
  yield* json ? printJson({ job: id }) : Effect.zipRight(print([`Queued as job ${id}.`]), warnIfNoWorker(job.type))
})
