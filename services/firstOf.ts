import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"

/**
 * Ends as the first of the two ends, once the other has stopped. When `Effect.raceFirst` is interrupted it does not wait
 * for either, so the locks and connections around it would be gone before their finalizers had run.
 */
export const firstOf = <A, E, R, B, E2, R2>(
  one: Effect.Effect<A, E, R>,
  other: Effect.Effect<B, E2, R2>
): Effect.Effect<A | B, E | E2, R | R2> =>
  Effect.acquireUseRelease(
    Effect.forEach([one, other], (effect: Effect.Effect<A | B, E | E2, R | R2>) =>
      Effect.fork(Effect.interruptible(effect))
    ),
    ([first, second]) => Effect.flatten(Effect.race(first!.await, second!.await)),
    Fiber.interruptAll
  )
