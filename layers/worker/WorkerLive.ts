import type { SqlError } from "@effect/sql/SqlError"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import { resolve } from "node:path"
import { explainSqlError } from "../../services/Database.js"
import { JobHandlers } from "../../services/JobHandlers.js"
import { JobQueue } from "../../services/JobQueue.js"
import { Settings } from "../../services/Settings.js"
import { Worker } from "../../services/Worker.js"
import { claimKey } from "../../src/worker/jobs.js"
import { Dispatcher } from "./Dispatcher.js"
import { keepLivenessFile } from "./livenessFile.js"
import { Reporter } from "./Reporter.js"
import { Slots } from "./Slots.js"

/** How long a stopping worker waits for the database to take its last words. */
const FAREWELL_S = 3

interface Crew {
  readonly dispatcher: Dispatcher
  readonly reporter: Reporter
  readonly slots: Slots
}

export const WorkerLive: Layer.Layer<Worker, never, JobQueue | JobHandlers | Settings> = Layer.effect(
  Worker,
  Effect.gen(function* () {
    const [queue, handlers, settings] = [yield* JobQueue, yield* JobHandlers, yield* Settings]
    const { worker } = settings.scribe
    // Three beats have to be missed before a job is stale, whatever the two settings say.
    const heartbeat_s = Math.min(worker.heartbeat_interval_s, settings.store.jobs.stale_after_seconds / 3)
    const pause = (seconds: number) => Effect.sleep(seconds * 1000)

    /** Cancels the jobs that were taken from this worker. */
    const beat = Effect.fnUntraced(function* (dispatcher: Dispatcher) {
      const held = [...dispatcher.held]
      const kept = new Set(yield* queue.heartbeat(held.map(({ job }) => job)))
      for (const { cancel, job } of held) if (!kept.has(claimKey(job))) cancel?.()
      dispatcher.storeReachedAt = yield* Clock.currentTimeMillis
    })

    const shutDown = Effect.fnUntraced(function* (dispatcher: Dispatcher) {
      const isIdleWithin = (seconds: number) =>
        dispatcher.isIdle.await.pipe(
          Effect.interruptible,
          Effect.timeoutOption(seconds * 1000),
          Effect.map(Option.isSome)
        )
      dispatcher.stopClaiming()
      if (dispatcher.held.size > 0) {
        yield* Effect.logInfo("Stopping, once the running jobs have ended.", {
          running: dispatcher.held.size,
          grace_s: worker.shutdown_grace_s
        })
      }
      if (yield* isIdleWithin(worker.shutdown_grace_s)) return
      for (const { cancel } of dispatcher.held) cancel?.()
      if (yield* isIdleWithin(worker.shutdown_cancel_s)) return
      for (const assignment of dispatcher.held) dispatcher.end(assignment, { as: "released" })
      yield* isIdleWithin(FAREWELL_S)
    })

    /** Finalizers run last first, so the fibers started here go on until `shutDown` is through. */
    const start = Effect.fnUntraced(function* (
      { dispatcher, reporter, slots }: Crew,
      onUnreachable: (error: SqlError) => Effect.Effect<void>
    ) {
      yield* Effect.addFinalizer(() =>
        queue.leave.pipe(
          Effect.interruptible,
          Effect.timeout(FAREWELL_S * 1000),
          Effect.ignore,
          Effect.zipLeft(reporter.flush)
        )
      )
      yield* Effect.forkScoped(reporter.run)
      yield* beat(dispatcher).pipe(
        Effect.matchEffect({
          onSuccess: () => pause(heartbeat_s),
          onFailure: () => pause(Math.min(heartbeat_s, worker.poll_interval_s))
        }),
        Effect.forever,
        Effect.forkScoped
      )
      yield* Effect.forkScoped(Effect.forever(Effect.map(pause(worker.poll_interval_s), dispatcher.wake)))
      for (let slot = 0; slot < worker.concurrency; slot++) yield* Effect.forkScoped(slots.supervise)
      const dispatching = yield* Effect.forkScoped(Effect.scoped(dispatcher.run(onUnreachable)))
      yield* Effect.addFinalizer(() => shutDown(dispatcher))
      return dispatching
    })

    const hire = (allowance: number): Effect.Effect<Crew> =>
      Effect.clockWith((clock) => {
        const reporter = new Reporter()
        const dispatcher = new Dispatcher(queue, settings, reporter, clock, allowance)
        return Effect.succeed({ dispatcher, reporter, slots: new Slots(dispatcher, handlers, worker) })
      })

    return Worker.of({
      run: Effect.gen(function* () {
        const crew = yield* hire(Infinity)
        const { dispatcher, slots } = crew
        if (worker.liveness_file !== undefined) {
          yield* keepLivenessFile(resolve(settings.folder, worker.liveness_file), worker.liveness_interval_s, () => ({
            slots: slots.live,
            running: dispatcher.held.size,
            storeReachedAt: dispatcher.storeReachedAt
          }))
        }
        // Polling covers for it while it is down.
        yield* queue
          .listen(dispatcher.wake)
          .pipe(Effect.ignore, Effect.zipRight(pause(worker.poll_interval_s)), Effect.forever, Effect.forkScoped)
        const dispatching = yield* start(crew, (error) => Effect.logWarning(explainSqlError(error)))
        yield* Effect.logInfo("The worker has started.", { slots: worker.concurrency })
        return yield* Fiber.join(dispatching)
      }).pipe(Effect.scoped),

      runDue: (limit = Infinity) =>
        Effect.gen(function* () {
          const crew = yield* hire(limit)
          const { dispatcher, reporter } = crew
          let failure: SqlError | undefined
          const dispatching = yield* start(crew, (error) =>
            Effect.sync(() => {
              failure = error
              dispatcher.stopClaiming()
            })
          )
          yield* Effect.raceFirst(dispatcher.isIdle.await, Fiber.join(dispatching))
          yield* reporter.flush
          return failure === undefined ? reporter.endings : yield* failure
        }).pipe(Effect.scoped)
    })
  })
)
