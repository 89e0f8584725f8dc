/** The first signal lets finalizers undo the work. A second ends the process at once, which the database survives too. */
import * as Effect from "effect/Effect"
import { constants } from "node:os"
import { firstOf } from "../../services/firstOf.js"

const interruption = new AbortController()
let onStop = (status: number): void => interruption.abort(status)
let isStopping = false

/** Its reason is the exit status. */
export const stopSignal = (): AbortSignal => {
  for (const signal of ["SIGINT", "SIGTERM"] as const) {
    process.on(signal, () => {
      const status = 128 + constants.signals[signal]
      if (isStopping) {
        // exit() waits for the database's thread, so it is only for a container's first process, which ignores the signal.
        process.removeAllListeners(signal).kill(process.pid, signal)
        process.exit(status)
      }
      isStopping = true
      onStop(status)
    })
  }
  return interruption.signal
}

/** For a command that is meant to end by a signal, and so ends well by one. */
export const untilStopped = <E, R>(effect: Effect.Effect<never, E, R>): Effect.Effect<void, E, R> =>
  firstOf(
    effect,
    Effect.async<void>((resume) => void (onStop = () => resume(Effect.void)))
  )
