import type { SqlError } from "@effect/sql/SqlError"
import * as Clock from "effect/Clock"
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as FiberId from "effect/FiberId"
import type { Scope } from "effect/Scope"
import { explainSqlError } from "../../services/Database.js"
import type { JobQueue } from "../../services/JobQueue.js"
import type { Endings } from "../../services/Worker.js"
import type { SettingValues } from "../../src/settings/definition.js"
import { type Job, type JobEnding, outcomeOf } from "../../src/worker/jobs.js"
import { metrics } from "../../src/worker/metrics.js"

/** A job that this worker has, from its claim until its outcome is written. */
export interface Assignment {
  readonly job: Job
  /** Set once its handler runs. */
  cancel?: () => void
  ending?: JobEnding
}

/**
 * Stands between the slots and the queue. All the outcomes that are ready and all the claims for free slots go in one
 * statement, so a busy worker commits once for a round of jobs, and never holds a job that it has no slot for.
 */
export class Dispatcher {
  readonly held = new Set<Assignment>()
  readonly endings: Endings = {}
  storeReachedAt: number | undefined
  /** Open while this worker has no job, and knows of none to claim. */
  readonly isIdle = Effect.unsafeMakeLatch()

  private readonly freeSlots: Array<Deferred.Deferred<Assignment>> = []
  private readonly ended: Array<Assignment> = []
  private readonly hasWork = Effect.unsafeMakeLatch()
  private mayFindJobs = true
  private isReachable = true

  constructor(
    private readonly queue: typeof JobQueue.Service,
    private readonly settings: SettingValues,
    /** How many more jobs may be claimed. */
    private allowance: number
  ) {}

  /** Waits for a slot's next job. */
  readonly next: Effect.Effect<Assignment> = Effect.suspend(() => {
    const slot = Deferred.unsafeMake<Assignment>(FiberId.none)
    this.freeSlots.push(slot)
    this.hasWork.unsafeOpen()
    return Deferred.await(slot)
  })

  readonly wake = (): void => {
    this.mayFindJobs = true
    this.hasWork.unsafeOpen()
  }

  /** Only the first ending counts: a job that was released may still finish. */
  end(assignment: Assignment, ending: JobEnding): void {
    if (assignment.ending !== undefined) return
    assignment.ending = ending
    this.endings[ending.as] = (this.endings[ending.as] ?? 0) + 1
    this.ended.push(assignment)
    // A job may have queued another, and its notification may come after this worker has looked for the last time.
    this.wake()
  }

  stopClaiming(): void {
    this.allowance = 0
    this.isIdle.unsafeClose()
    this.hasWork.unsafeOpen()
  }

  /** Runs until it is interrupted. A failure to claim goes to `onUnreachable`, and the next wake tries again. */
  run<E>(onUnreachable: (error: SqlError) => Effect.Effect<void, E>): Effect.Effect<never, E, Scope> {
    const round = Effect.suspend(() => {
      this.hasWork.unsafeClose()
      const ended = this.ended.splice(0)
      const wanted = this.mayFindJobs ? Math.min(this.freeSlots.length, this.allowance) : 0
      if (ended.length === 0 && wanted === 0) {
        const isDone = this.held.size === 0 && (!this.mayFindJobs || this.allowance === 0)
        return isDone ? this.isIdle.open : Effect.void
      }
      this.isIdle.unsafeClose()
      // Cleared first, so that a wake during the statement is not forgotten.
      if (wanted > 0) this.mayFindJobs = false
      return this.exchange(ended, wanted).pipe(
        Effect.catchAll((error) => {
          const isNews = this.isReachable
          this.isReachable = false
          return Effect.zipRight(
            Effect.forEach(ended, (assignment) => Effect.forkScoped(this.writeAgain(assignment))),
            isNews ? onUnreachable(error) : Effect.void
          )
        }),
        Effect.zipRight(this.hasWork.open)
      )
    })
    return Effect.forever(this.hasWork.whenOpen(round))
  }

  private exchange(ended: ReadonlyArray<Assignment>, wanted: number): Effect.Effect<void, SqlError> {
    return Effect.gen(this, function* () {
      const outcomes = ended.map(({ ending, job }) => outcomeOf(job, ending!, this.settings.store.jobs))
      const { claimed, recorded } = yield* this.queue.exchange(outcomes, wanted)
      if (wanted > 0 && claimed.length === wanted) this.mayFindJobs = true
      for (const job of claimed) {
        const assignment = { job }
        this.held.add(assignment)
        if (this.allowance === 0) this.end(assignment, { as: "released" })
        else Deferred.unsafeDone(this.freeSlots.pop()!, Effect.succeed(assignment))
      }
      this.allowance = Math.max(0, this.allowance - claimed.length)
      this.storeReachedAt = yield* Clock.currentTimeMillis
      if (!this.isReachable) yield* Effect.logInfo("The queue can be reached again.")
      this.isReachable = true
      for (const assignment of ended) {
        const { ending, job } = assignment
        const status = recorded.includes(job.id) ? ending!.as : "lost"
        this.held.delete(assignment)
        yield* metrics.jobs({ type: job.type, status })
        if (status === "released") yield* metrics.released({ type: job.type })
        if (status === "lost") yield* warnAbout(job, status, "The job was reclaimed, so its outcome does not count.")
      }
    })
  }

  /** Alone, so that an outcome which the database refuses takes no other with it. */
  private writeAgain(assignment: Assignment): Effect.Effect<void> {
    const { job } = assignment
    return this.exchange([assignment], 0).pipe(
      Effect.delay(this.settings.scribe.worker.outcome_retry_delay_s * 1000),
      Effect.catchAll((error) =>
        Effect.zipRight(
          metrics.jobs({ type: job.type, status: "unrecorded" }),
          warnAbout(
            job,
            "unrecorded",
            `The job's outcome was not written, so it will be reclaimed. ${explainSqlError(error)}`
          )
        )
      ),
      Effect.map(() => {
        this.held.delete(assignment)
        this.hasWork.unsafeOpen()
      })
    )
  }
}

const warnAbout = ({ domain, id, type }: Job, status: string, message: string): Effect.Effect<void> =>
  Effect.annotateLogs(Effect.logWarning(message), { job: id, type, domain, status })
