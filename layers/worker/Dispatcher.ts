import type { SqlError } from "@effect/sql/SqlError"
import type * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"
import { explainSqlError } from "../../services/Database.js"
import type { JobQueue, Position } from "../../services/JobQueue.js"
import type { SettingValues } from "../../src/settings/definition.js"
import { claimKey, finalEnding, type Job, type JobEnding, outcomeOf } from "../../src/worker/jobs.js"
import type { Reporter } from "./Reporter.js"

/** A job that this worker has, from its claim until its outcome is written. */
export interface Assignment {
  readonly job: Job
  readonly claimedAt: number
  /** Set while its handler runs. */
  cancel?: (() => void) | undefined
  ending?: JobEnding
  endedAt?: number
}

/**
 * Stands between the slots and the queue. All the outcomes that are ready and all the claims for free slots go in one
 * statement, so a busy worker commits once for a round of jobs, and never holds a job that it has no slot for.
 */
export class Dispatcher {
  readonly held = new Set<Assignment>()
  storeReachedAt: number
  /** Open while this worker has no job, and knows of none to claim. */
  readonly isIdle = Effect.unsafeMakeLatch()

  private readonly freeSlots: Array<(assignment: Effect.Effect<Assignment>) => void> = []
  private readonly ended: Array<Assignment> = []
  private readonly hasWork = Effect.unsafeMakeLatch()
  /** Where to look for jobs: from the head of the queue, on from the last claim, or nowhere until the next wake. */
  private lead: "head" | Position | undefined = "head"
  private isReachable = true

  constructor(
    private readonly queue: typeof JobQueue.Service,
    private readonly settings: SettingValues,
    private readonly reporter: Reporter,
    private readonly clock: Clock.Clock,
    /** How many more jobs may be claimed. */
    private allowance: number
  ) {
    // Opening the queue has just reached it.
    this.storeReachedAt = clock.unsafeCurrentTimeMillis()
  }

  /** Waits for a slot's next job. */
  readonly next: Effect.Effect<Assignment> = Effect.async((resume) => {
    this.freeSlots.push(resume)
    this.hasWork.unsafeOpen()
  })

  readonly wake = (): void => {
    this.lead = "head"
    this.hasWork.unsafeOpen()
  }

  /** Only the first ending counts: a job that was released may still finish. */
  end(assignment: Assignment, ending: JobEnding): void {
    assignment.cancel = undefined
    if (assignment.ending !== undefined) return
    assignment.ending = finalEnding(assignment.job, ending, this.settings.store.jobs)
    assignment.endedAt = this.clock.unsafeCurrentTimeMillis()
    this.ended.push(assignment)
    // The job may have queued another.
    this.lead ??= "head"
    this.hasWork.unsafeOpen()
  }

  stopClaiming(): void {
    this.allowance = 0
    this.isIdle.unsafeClose()
    this.hasWork.unsafeOpen()
  }

  /** Runs until it is interrupted. The first failure in a row goes to `onUnreachable`, and the next wake tries again. */
  run(onUnreachable: (error: SqlError) => Effect.Effect<void>): Effect.Effect<never, never, Scope> {
    const round = Effect.suspend(() => {
      const { lead } = this
      const ended = this.ended.splice(0)
      const wanted = lead === undefined ? 0 : Math.min(this.freeSlots.length, this.allowance)
      if (ended.length === 0 && wanted === 0) {
        this.hasWork.unsafeClose()
        return this.held.size === 0 && (lead === undefined || this.allowance === 0) ? this.isIdle.open : Effect.void
      }
      this.isIdle.unsafeClose()
      // Cleared first, so that a wake during the statement is not forgotten.
      if (wanted > 0) this.lead = undefined
      return Effect.catchAll(this.exchange(ended, wanted, lead === "head" ? undefined : lead), (error) => {
        const isNews = this.isReachable
        this.isReachable = false
        return Effect.zipRight(
          Effect.forEach(ended, (assignment) => Effect.forkScoped(this.writeAgain(assignment))),
          isNews ? onUnreachable(error) : Effect.void
        )
      })
    })
    // It yields after each round, so that quick jobs end in time for the next.
    return Effect.forever(this.hasWork.whenOpen(round))
  }

  private exchange(ended: ReadonlyArray<Assignment>, wanted: number, from?: Position): Effect.Effect<void, SqlError> {
    const outcomes = ended.map(({ ending, job }) => outcomeOf(job, ending!, this.settings.store.jobs))
    return Effect.flatMap(this.queue.exchange(outcomes, wanted, from), ({ claimed, position, recorded }) => {
      const claimedAt = (this.storeReachedAt = this.clock.unsafeCurrentTimeMillis())
      if (wanted > 0 && claimed.length === wanted) this.lead ??= position ?? "head"
      else if (wanted > 0 && from !== undefined) this.lead = "head"
      for (const assignment of ended) {
        this.forget(assignment, recorded.includes(claimKey(assignment.job)) ? undefined : "lost")
      }
      for (const job of claimed) {
        const assignment = { job, claimedAt }
        this.held.add(assignment)
        if (this.allowance === 0) this.end(assignment, { as: "released" })
        else this.freeSlots.pop()!(Effect.succeed(assignment))
      }
      this.allowance = Math.max(0, this.allowance - claimed.length)
      if (this.isReachable) return Effect.void
      this.isReachable = true
      return Effect.logInfo("The queue can be reached again.")
    })
  }

  /** Alone, so that an outcome which the database refuses takes no other with it. */
  private writeAgain(assignment: Assignment): Effect.Effect<void> {
    return Effect.suspend(() => this.exchange([assignment], 0)).pipe(
      Effect.delay(this.settings.scribe.worker.outcome_retry_delay_s * 1000),
      Effect.catchAll((error) => Effect.sync(() => this.forget(assignment, "unrecorded", explainSqlError(error))))
    )
  }

  /** With that its heartbeat ends, so a job whose outcome is unrecorded gets reclaimed. */
  private forget(assignment: Assignment, mishap?: "lost" | "unrecorded", detail?: string): void {
    const { claimedAt, endedAt, ending, job } = assignment
    this.held.delete(assignment)
    this.reporter.add({ job, ending: ending!, milliseconds: endedAt! - claimedAt, mishap, detail })
    this.hasWork.unsafeOpen()
  }
}
