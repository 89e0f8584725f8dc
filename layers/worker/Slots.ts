import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Fiber from "effect/Fiber"
import * as FiberId from "effect/FiberId"
import { explainFailure } from "../../services/Database.js"
import type { JobHandlers } from "../../services/JobHandlers.js"
import type { SettingValues } from "../../src/settings/definition.js"
import { metrics } from "../../src/worker/metrics.js"
import type { Assignment, Dispatcher } from "./Dispatcher.js"

/** One fiber for each slot. A job runs in that fiber, so to cancel the job is to interrupt it and start another. */
export class Slots {
  private lost = 0

  constructor(
    private readonly dispatcher: Dispatcher,
    private readonly handlers: typeof JobHandlers.Service,
    private readonly settings: SettingValues["scribe"]["worker"]
  ) {}

  get live(): number {
    return this.settings.concurrency - this.lost
  }

  /** Keeps one slot running. After a death it pauses, so that a lasting fault does not spin. */
  readonly supervise: Effect.Effect<never> = Effect.gen(this, function* () {
    yield* this.count(0)
    const slot: { current?: Assignment } = {}
    // Not a child, and not waited for: a handler that will not stop must not keep the worker from stopping.
    const exit = yield* Effect.acquireUseRelease(
      Effect.forkDaemon(Effect.interruptible(this.work(slot))),
      Fiber.await,
      Fiber.interruptFork
    )
    const error = Exit.isFailure(exit) && !Cause.isInterruptedOnly(exit.cause) ? explainFailure(exit.cause) : undefined
    if (slot.current !== undefined) {
      this.dispatcher.end(slot.current, error === undefined ? { as: "released" } : { as: "retried", result: { error } })
    }
    if (error === undefined) return
    yield* this.count(1)
    yield* Effect.logError(`A slot died, and will start again. ${error}`)
    yield* Effect.sleep(this.settings.poll_interval_s * 1000)
    yield* this.count(-1)
  }).pipe(Effect.forever)

  private work(slot: { current?: Assignment }): Effect.Effect<void> {
    return Effect.withFiberRuntime((fiber) => {
      let isCancelled = false
      const cancel = () => {
        isCancelled = true
        fiber.unsafeInterruptAsFork(FiberId.none)
      }
      const job = Effect.flatMap(this.dispatcher.next, (assignment) => {
        slot.current = assignment
        assignment.cancel = cancel
        return Effect.map(this.handlers.run(assignment.job), (ending) => this.dispatcher.end(assignment, ending))
      })
      // The job may end before the interruption arrives, which must not find the fiber with another.
      return Effect.whileLoop({ while: () => !isCancelled, body: () => job, step: () => undefined })
    })
  }

  private count(newlyLost: number): Effect.Effect<void> {
    this.lost += newlyLost
    return Effect.zipRight(metrics.slots({ state: "live" }, this.live), metrics.slots({ state: "lost" }, this.lost))
  }
}
