import type { SqlError } from "@effect/sql/SqlError"
import * as Effect from "effect/Effect"
import { type Database, inTransaction } from "../../services/Database.js"
import type { Fence, JobLost } from "../../services/JobQueue.js"
import type { Advance } from "../../services/Upkeep.js"

/** Repeats a batch until it says that it is done, or has run `most` times. Each is a transaction, unless one is open. */
export const inBatches = <E, R>(
  batch: Effect.Effect<Advance, E, R>,
  most = Infinity
): Effect.Effect<Advance, E | SqlError, R | Database> =>
  Effect.gen(function* () {
    let total = { rows: 0, isDone: false }
    for (let count = 0; count < most && !total.isDone; count++) {
      const { isDone, rows } = yield* inTransaction(batch)
      total = { rows: total.rows + rows, isDone }
    }
    return total
  })

/** A batch that deletes rows is the last when it finds fewer than it may take. */
export const deleting = <E, R>(
  limit: number,
  fence: Fence,
  remove: (limit: number) => Effect.Effect<number, E, R>
): Effect.Effect<Advance, E | JobLost | SqlError, R> =>
  remove(limit).pipe(
    Effect.zipLeft(fence),
    Effect.map((rows) => ({ rows, isDone: rows < limit }))
  )
