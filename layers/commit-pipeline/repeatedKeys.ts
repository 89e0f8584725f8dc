import type { SqlError } from "@effect/sql/SqlError"
import * as Effect from "effect/Effect"
import { clashErrors } from "../../src/sync/clashes.js"
import type { Sightings } from "../../src/sync/LastWritten.js"
import type { RowError } from "../../src/sync/rows.js"
import { type Draft, isLastWritten, unpackDigests } from "./Draft.js"

/**
 * Leaves one staged row for a key whose rows agree, and none for a key whose rows differ.
 * A key's rows may be staged, skipped as unchanged, or failed; one that failed differs from any other.
 */
export const settleRepeatedKeys = (
  draft: Draft,
  unchanged: Sightings,
  failed: ReadonlyArray<RowError>,
  limit: number
): Effect.Effect<Array<RowError>, SqlError> => {
  const { live, plan, rev, sql } = draft
  const content = `ROW(c.dead, ${plan.fields.map(({ attribute }) => `c.${attribute.column}`).join(", ")})::text`
  const statement = `
    WITH
      sighting AS (
        SELECT key, locator AS line, ctid AS tid FROM ${live} WHERE rev = ${rev}
        UNION ALL
        SELECT key, lines.line, c.ctid
        FROM ${unpackDigests("$1")} seen
        JOIN unnest($2::bigint[]) WITH ORDINALITY lines (line, place) USING (place)
        JOIN ${live} c ON c.digest = seen.digest AND ${isLastWritten(draft)}
        UNION ALL
        SELECT key COLLATE "C", line, NULL FROM unnest($3::text[], $4::bigint[]) failed (key, line)
      ),
      repeated AS (
        SELECT key, array_agg(line ORDER BY line) AS lines,
          count(DISTINCT coalesce((SELECT ${content} FROM ${live} c WHERE c.ctid = tid), line::text)) > 1 AS differs
        FROM sighting WHERE key IN (SELECT key FROM sighting GROUP BY key HAVING count(*) > 1)
        GROUP BY key
      ),
      unstaged AS (
        DELETE FROM ${live} s USING repeated
        WHERE s.rev = ${rev} AND s.key = repeated.key AND (differs OR s.locator <> lines[1])
      )
    SELECT to_json(lines[1:${limit}]) AS lines FROM repeated WHERE differs ORDER BY repeated.lines[1] LIMIT ${limit}`
  const parameters = [unchanged.digests, unchanged.lines, failed.map(({ key }) => key), failed.map(({ line }) => line)]
  const failedAlready = new Set(failed.map(({ line }) => line))
  const column = plan.fields[0]!.mapping.column ?? null
  return Effect.map(sql.unsafe<{ lines: Array<number> }>(statement, parameters), (clashes) =>
    clashes
      .flatMap(({ lines }) =>
        clashErrors(
          draft.input.name,
          lines,
          column,
          (others) => `Duplicate key: it is also at ${others}, with other values. Keep one of the rows`
        )
      )
      .filter(({ line }) => !failedAlready.has(line))
  )
}
