import * as Effect from "effect/Effect"
import type { Endings } from "../../services/Worker.js"
import type { Job, JobEnding } from "../../src/worker/jobs.js"
import { metrics } from "../../src/worker/metrics.js"

export interface Finished {
  readonly job: Job
  readonly ending: JobEnding
  readonly milliseconds: number
  /** Why the queue does not have the outcome. */
  readonly mishap: "lost" | "unrecorded" | undefined
  readonly detail: string | undefined
}

const lineOn = ({ detail, ending, mishap }: Finished): readonly [typeof Effect.logInfo, string] => {
  if (mishap === "lost") return [Effect.logWarning, "The job was reclaimed, so its outcome does not count."]
  if (mishap !== undefined) {
    return [Effect.logWarning, `The job's outcome was not written, so it will be reclaimed. ${detail}`]
  }
  switch (ending.as) {
    case "succeeded":
      return [ending.isIdle ? Effect.logDebug : Effect.logInfo, "The job succeeded."]
    case "failed":
      return [Effect.logError, ending.result.error]
    case "retried":
    case "cancelled":
      return [Effect.logWarning, ending.result.error]
    case "snoozed":
      return [Effect.logDebug, "The job has to wait for another."]
    case "released":
      return [Effect.logInfo, "The job was stopped, and is back in the queue."]
  }
}

/** Logs and counts each run of a job. It does so while the database works on the next round, not before. */
export class Reporter {
  readonly endings: Endings = {}
  private readonly waiting: Array<Finished> = []
  private readonly hasNews = Effect.unsafeMakeLatch()

  add(finished: Finished): void {
    if (this.waiting.push(finished) === 1) setImmediate(() => this.hasNews.unsafeOpen())
  }

  readonly flush: Effect.Effect<void> = Effect.suspend(() => {
    this.hasNews.unsafeClose()
    return Effect.forEach(this.waiting.splice(0), (finished) => this.report(finished), { discard: true })
  }).pipe(Effect.uninterruptible)

  readonly run: Effect.Effect<never> = Effect.forever(this.hasNews.whenOpen(this.flush))

  private report(finished: Finished): Effect.Effect<void> {
    const { ending, job, milliseconds, mishap } = finished
    const [{ attempts, domain, id, type }, status, [log, message]] = [job, mishap ?? ending.as, lineOn(finished)]
    const result = "result" in ending ? { ...ending.result, error: undefined } : undefined
    this.endings[status] = (this.endings[status] ?? 0) + 1
    return log(message, { job: id, type, domain, status, attempt: attempts, duration_ms: milliseconds, result }).pipe(
      Effect.zipRight(metrics.jobs({ type, status })),
      Effect.zipRight(metrics.jobDuration({ type, unit: "s" }, milliseconds / 1000)),
      Effect.zipRight(status === "released" ? metrics.released({ type }) : Effect.void)
    )
  }
}
