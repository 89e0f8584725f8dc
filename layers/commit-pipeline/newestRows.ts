/** Which of a key's rows stands, for an incremental Source: the one with the highest watermark, whenever it came. */
import type { SqlError } from "@effect/sql/SqlError"
import * as Effect from "effect/Effect"
import { PART_LINES, type RowError } from "../../src/sync/rows.js"
import { type Mark, markNumeral } from "../../src/sync/watermarks.js"
import { type Draft, isLastWritten } from "./Draft.js"

/**
 * Within the run, where a tie goes to the later file. A failed row counts too: it keeps older ones out, and a newer one
 * makes it no longer matter. Gives the failed rows that no longer do.
 */
export const keepNewest = Effect.fnUntraced(function* ({ live, rev, sql }: Draft, failed: ReadonlyArray<RowError>) {
  const outdated = yield* sql.unsafe<{ line: number }>(
    `WITH
       ranked AS (
         SELECT tid, line, rank() OVER (PARTITION BY key ORDER BY mark DESC NULLS LAST, line / ${PART_LINES} DESC) AS place
         FROM (
           SELECT key, mark, locator AS line, ctid AS tid FROM ${live} WHERE rev = ${rev}
           UNION ALL
           SELECT key COLLATE "C", mark, line, NULL FROM unnest($1::text[], $2::numeric[], $3::bigint[]) failed (key, mark, line)
         ) sighting
       ),
       unstaged AS (DELETE FROM ${live} WHERE ctid = ANY (ARRAY(SELECT tid FROM ranked WHERE place > 1)))
     SELECT line FROM ranked WHERE place > 1 AND tid IS NULL`,
    [
      failed.map(({ key }) => key),
      // One whose watermark could not be read may be the newest.
      failed.map(({ mark }) => (mark === undefined ? "NaN" : mark && markNumeral(mark))),
      failed.map(({ line }) => line)
    ]
  )
  const lines = new Set(outdated.map(({ line }) => line))
  return new Set(failed.filter(({ line }) => lines.has(line)))
})

/**
 * Against earlier runs, for files, which can come late. A database or an API always gives a row's current state.
 * A watermark past `horizon` is a wrong clock's, and must not shut out the key's later rows.
 */
export const unstageLateRows = (
  draft: Draft,
  proposed: number | undefined,
  horizon: Mark | undefined
): Effect.Effect<unknown, SqlError> => {
  const { live, rev, run, sql } = draft
  const isNewer = `c.key = s.key AND c.mark > s.mark AND c.mark <= ${horizon ? markNumeral(horizon) : "c.mark"}`
  // The sum keeps the planner on the index of keys.
  return sql.unsafe(`
    DELETE FROM ${live} s WHERE rev = ${rev} AND (
      EXISTS (SELECT FROM ${live} c WHERE ${isNewer} AND (${isLastWritten(draft)} OR c.rev + 0 = ${proposed ?? "NULL"}))
      OR EXISTS (SELECT FROM lorebase.tombstones c WHERE source_id = ${run.source.id} AND ${isNewer})
    )`)
}

/** A removed Record has no row to keep its watermark in. */
export const noteTombstones = Effect.fnUntraced(function* ({ increment, live, rev, run, sql }: Draft) {
  if (increment!.isWhole) yield* sql`DELETE FROM lorebase.tombstones WHERE source_id = ${run.source.id}`
  yield* sql.unsafe(`
    INSERT INTO lorebase.tombstones SELECT ${run.source.id}, key, mark FROM ${live} WHERE rev = ${rev} AND dead AND mark IS NOT NULL
    ON CONFLICT (source_id, key) DO UPDATE SET mark = excluded.mark`)
})
