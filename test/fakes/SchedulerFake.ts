import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Scheduler } from "../../services/Scheduler.js"

/** Queues nothing, and tells `events` when it starts and stops leading. */
export const SchedulerFake = (events) =>
  Layer.succeed(Scheduler, {
    run: Effect.suspend(() => (events.push("leads"), Effect.never)).pipe(
      Effect.onInterrupt(() => Effect.sync(() => events.push("steps down")))
    ),
    runOnce: Effect.void
  })
