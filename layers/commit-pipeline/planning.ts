/**
 * Until it is told otherwise, the planner takes a new Revision for one row, and so picks nested loops.
 * For a small change that is right: each staged row's counterpart is found through the key index.
 */
import type { SqlError } from "@effect/sql/SqlError"
import * as Effect from "effect/Effect"
import type { KindWork } from "./Draft.js"

/** Below this many staged rows, even the worst plan is quick. */
const FEW_ROWS = 1000
/** From this share of a Kind on, one scan of it beats a look-up for each staged row. */
const SHARE_WORTH_SCANNING = 0.05

export const refreshStatistics = (
  { live, sql }: KindWork,
  staged: number,
  held: number
): Effect.Effect<void, SqlError> =>
  staged >= FEW_ROWS && staged >= held * SHARE_WORTH_SCANNING
    ? Effect.asVoid(sql.unsafe(`ANALYZE (SKIP_LOCKED) ${live} (rev, branch, source, shown, dead, key)`))
    : Effect.void

/** For statements that join staged rows with each other, where no index helps and a nested loop is quadratic. */
export const withoutNestedLoops = <A>(
  { sql }: KindWork,
  staged: number,
  statements: Effect.Effect<A, SqlError>
): Effect.Effect<A, SqlError> =>
  staged < FEW_ROWS
    ? statements
    : sql`SET LOCAL enable_nestloop = off`.pipe(
        Effect.zipRight(statements),
        Effect.tap(sql`SET LOCAL enable_nestloop = DEFAULT`)
      )
