import * as Cause from "effect/Cause"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as FiberId from "effect/FiberId"
import { explainFailure } from "../../services/Database.js"
import type { JobHandlers } from "../../services/JobHandlers.js"
import type { SettingValues } from "../../src/settings/definition.js"
import { messageOf } from "../../src/text/phrases.js"
import { finalEnding, type Job, type JobEnding } from "../../src/worker/jobs.js"
import { metrics } from "../../src/worker/metrics.js"
import type { Assignment, Dispatcher } from "./Dispatcher.js"

const endingOf = (exit: Exit.Exit<JobEnding>): JobEnding => {
  if (Exit.isSuccess(exit)) return exit.value
  if (Cause.isInterruptedOnly(exit.cause)) return { as: "released" }
  return { as: "retried", result: { error: explainFailure(exit.cause) } }
}

const logOf = (ending: JobEnding): Effect.Effect<void> => {
  switch (ending.as) {
    case "succeeded":
      return (ending.isIdle ? Effect.logDebug : Effect.logInfo)("The job succeeded.")
    case "failed":
      return Effect.logError(ending.result.error)
    case "retried":
    case "cancelled":
      return Effect.logWarning(ending.result.error)
    case "snoozed":
      return Effect.logDebug("The job has to wait for another.")
    case "released":
      return Effect.logInfo("The job was stopped, and goes back to the queue.")
  }
}

const report = ({ attempts, domain, id, type }: Job, ending: JobEnding, milliseconds: number) =>
  Effect.zipRight(
    metrics.jobDuration({ type, unit: "s" }, milliseconds / 1000),
    Effect.annotateLogs(logOf(ending), {
      job: id,
      type,
      domain,
      status: ending.as,
      attempt: attempts,
      duration_ms: milliseconds,
      result: "result" in ending && ending.as === "succeeded" ? ending.result : undefined
    })
  )

/** The fibers that run jobs, one job at a time each. */
export class Slots {
  lost = 0

  constructor(
    private readonly dispatcher: Dispatcher,
    private readonly handlers: typeof JobHandlers.Service,
    private readonly settings: SettingValues
  ) {}

  get live(): number {
    return this.settings.scribe.worker.concurrency - this.lost
  }

  /** One slot. If it dies it starts again, after a pause that keeps a lasting fault from spinning. */
  readonly run: Effect.Effect<never> = Effect.suspend(() =>
    this.count(0).pipe(
      Effect.zipRight(Effect.forever(Effect.flatMap(this.dispatcher.next, (assignment) => this.work(assignment)))),
      Effect.catchAllDefect((defect) =>
        this.count(1).pipe(
          Effect.zipRight(Effect.logError(`A slot died, and will start again: ${messageOf(defect)}.`)),
          Effect.zipRight(Effect.sleep(this.settings.scribe.worker.poll_interval_s * 1000)),
          Effect.zipRight(this.count(-1))
        )
      ),
      Effect.forever
    )
  )

  private count(newlyLost: number): Effect.Effect<void> {
    return Effect.suspend(() => {
      this.lost += newlyLost
      return Effect.zipRight(metrics.slots({ state: "live" }, this.live), metrics.slots({ state: "lost" }, this.lost))
    })
  }

  private work(assignment: Assignment): Effect.Effect<void> {
    const { job } = assignment
    return Effect.gen(this, function* () {
      const started = yield* Clock.currentTimeMillis
      // Not the slot's child: a handler that will not stop must not keep the worker from stopping.
      const handler = yield* Effect.forkDaemon(Effect.suspend(() => this.handlers.run(job)))
      assignment.cancel = () => handler.unsafeInterruptAsFork(FiberId.none)
      const ending = finalEnding(job, endingOf(yield* handler.await), this.settings.store.jobs)
      this.dispatcher.end(assignment, ending)
      yield* report(job, ending, (yield* Clock.currentTimeMillis) - started)
    })
  }
}
