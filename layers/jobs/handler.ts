import * as Data from "effect/Data"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import type * as Schema from "effect/Schema"
import type { Fence } from "../../services/JobQueue.js"
import type { Job } from "../../src/worker/jobs.js"
import { decodeStrictly } from "../../src/yaml/mistakes.js"

/** No retry can fix it. Any other error is retried, except `NotFound`. */
export class JobFailed extends Data.TaggedError("JobFailed")<{
  readonly message: string
  readonly result?: object
  readonly wasCancelled?: boolean
}> {}

/** Something else is doing the same work. The job waits, at no cost to its attempts. */
export class JobBlocked extends Data.TaggedError("JobBlocked") {}

export interface Done {
  readonly result: object
  /** There was nothing to do, so it is not worth a line in the log. */
  readonly isIdle?: boolean
  /** The payload of a job of the same type, which goes on where this one stopped. */
  readonly continuation?: object | undefined
}

export interface Assignment<Payload> {
  readonly job: Job
  readonly payload: Payload
  /** Fails when the job names no Domain. */
  readonly domain: Effect.Effect<string, JobFailed>
  readonly fence: Fence
}

export type Handler<R> = (job: Job, fence: Fence) => Effect.Effect<Done, Error, R>

export const handler =
  <Payload, Encoded, R>(
    schema: Schema.Schema<Payload, Encoded>,
    run: (assignment: Assignment<Payload>) => Effect.Effect<Done, Error, R>
  ): Handler<R> =>
  (job, fence) => {
    const domain =
      job.domain === null
        ? Effect.failSync(
            () => new JobFailed({ message: `A ${job.type} job needs a Domain's name in its column domain.` })
          )
        : Effect.succeed(job.domain)
    return Either.match(decodeStrictly(schema, job.payload), {
      onLeft: ([mistake]) =>
        new JobFailed({ message: `${["payload", ...mistake!.path].join(".")}: ${mistake!.message}` }),
      onRight: (payload) => run({ job, payload, domain, fence })
    })
  }
