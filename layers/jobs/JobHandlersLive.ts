import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Database, explainError } from "../../services/Database.js"
import { JobHandlers } from "../../services/JobHandlers.js"
import { JobQueue } from "../../services/JobQueue.js"
import { Settings } from "../../services/Settings.js"
import { NotFound } from "../../src/schema/lookup.js"
import { quoted } from "../../src/text/phrases.js"
import type { Job, JobEnding, JobType } from "../../src/worker/jobs.js"
import { type Done, type Handler, JobBlocked, JobFailed } from "./handler.js"

type NeedsOf<Handlers> = Handlers[keyof Handlers] extends Handler<infer R> ? R : never

const unknownType: Handler<never> = ({ type }) =>
  new JobFailed({ message: `This release has no job type ${quoted(type)}. Upgrade the workers, and retry the job.` })

export const JobHandlersLive = <Handlers extends Record<string, Handler<unknown>>>(
  handlers: Handlers
): Layer.Layer<JobHandlers, never, NeedsOf<Handlers> | Database | JobQueue | Settings> =>
  Layer.effect(
    JobHandlers,
    Effect.gen(function* () {
      const context = yield* Effect.context<NeedsOf<Handlers>>()
      const [database, queue, settings] = [yield* Database, yield* JobQueue, yield* Settings]
      const byType = new Map(Object.entries(handlers as Record<string, Handler<NeedsOf<Handlers>>>))

      // Queued before the outcome is written: a crash between the two repeats some work, and loses none.
      const succeed = (job: Job, { continuation, isIdle, result }: Done): Effect.Effect<JobEnding, Error> =>
        continuation === undefined
          ? Effect.succeed({ as: "succeeded", result, isIdle })
          : queue
              .enqueue({
                type: job.type as JobType,
                domain: job.domain ?? undefined,
                payload: continuation,
                requestedBy: job.requested_by ?? undefined
              })
              .pipe(
                Effect.zipLeft(queue.fence(job)),
                database.transaction,
                Effect.map((id) => ({ as: "succeeded", result: { ...result, continued_in: id } }))
              )

      const endingOf = (error: Error): JobEnding => {
        if (error instanceof JobBlocked) return { as: "snoozed", seconds: settings.scribe.worker.poll_interval_s }
        if (error instanceof JobFailed) {
          return { as: error.wasCancelled ? "cancelled" : "failed", result: { ...error.result, error: error.message } }
        }
        return { as: error instanceof NotFound ? "failed" : "retried", result: { error: explainError(error) } }
      }

      const run = (job: Job) =>
        (byType.get(job.type) ?? unknownType)(
          job,
          Effect.suspend(() => queue.fence(job))
        ).pipe(Effect.flatMap((done) => succeed(job, done)))
      const traced = (job: Job) =>
        Effect.withSpan(run(job), `scribe.job ${job.type}`, {
          captureStackTrace: false,
          attributes: { job: job.id, type: job.type, domain: job.domain ?? "", attempt: job.attempts }
        })
      // Even a span that goes nowhere costs more than an empty job.
      const start = settings.telemetry.otlp_endpoint === undefined ? run : traced
      return JobHandlers.of({
        run: (job) =>
          start(job).pipe(
            Effect.mapInputContext<never, NeedsOf<Handlers>>(() => context),
            Effect.catchAll((error) => Effect.succeed(endingOf(error)))
          )
      })
    })
  )
