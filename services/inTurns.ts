import * as Effect from "effect/Effect"

const ROWS_BETWEEN_LOOKS = 16
const LONGEST_TURN_MS = 100

/**
 * Gives the rows to `handle` a few at a time, until it returns false, and lets timers run in between.
 * An expression is bounded for one row. A whole batch of costly ones would still keep a worker from its heartbeat.
 */
export const inTurns = <Row>(rows: ReadonlyArray<Row>, handle: (rows: Array<Row>) => boolean): Effect.Effect<void> =>
  Effect.gen(function* () {
    let since = performance.now()
    for (let start = 0; start < rows.length; start += ROWS_BETWEEN_LOOKS) {
      if (!handle(rows.slice(start, start + ROWS_BETWEEN_LOOKS))) return
      if (performance.now() - since < LONGEST_TURN_MS) continue
      yield* Effect.sleep("1 millis")
      since = performance.now()
    }
  })
