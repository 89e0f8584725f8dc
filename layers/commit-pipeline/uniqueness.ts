import type { SqlError } from "@effect/sql/SqlError"
import * as Effect from "effect/Effect"
import type { Field } from "../../src/mapping/plan.js"
import { clashErrors } from "../../src/sync/clashes.js"
import type { RowError } from "../../src/sync/rows.js"
import type { Draft } from "./Draft.js"

const unstageRepeats = (draft: Draft, { attribute: { column, name }, mapping }: Field, limit: number) => {
  const { input, isCurrent, live, rev, sql } = draft
  const statement = `
    WITH
      holder AS (
        SELECT ${column} AS value, locator AS line, ctid AS tid FROM ${live} WHERE rev = ${rev} AND ${column} IS NOT NULL
        UNION ALL
        SELECT ${column}, NULL, NULL FROM ${live} c
        WHERE ${isCurrent("c")} AND ${column} IN (SELECT ${column} FROM ${live} WHERE rev = ${rev})
          AND NOT EXISTS (SELECT FROM ${live} s WHERE s.rev = ${rev} AND s.key = c.key)
      ),
      clash AS (
        SELECT array_agg(tid) AS tids, array_remove(array_agg(line ORDER BY line), NULL) AS lines
        FROM holder WHERE value IN (SELECT value FROM holder GROUP BY value HAVING count(*) > 1) GROUP BY value
      ),
      unstaged AS (DELETE FROM ${live} WHERE ctid = ANY (ARRAY(SELECT unnest(tids) FROM clash)))
    SELECT to_json(lines[1:${limit}]) AS lines FROM clash ORDER BY clash.lines[1] LIMIT ${limit}`
  const explain = (others: string): string =>
    `${name} is unique, but ${others === "" ? "another Record has this value" : `this value is also at ${others}`}. Change one of them`
  return Effect.map(sql.unsafe<{ lines: Array<number> }>(statement), (clashes) =>
    clashes.flatMap(({ lines }) => clashErrors(input.name, lines, mapping.column ?? null, explain))
  )
}

/**
 * Unstages the rows that would leave a unique value in two Records. The Record of such a row keeps its old value,
 * which another staged row may have taken, so call it until it finds nothing.
 */
export const unstageRepeatedValues = (draft: Draft, limit: number): Effect.Effect<Array<RowError>, SqlError> =>
  Effect.forEach(
    draft.plan.fields.filter(({ attribute }) => attribute.definition.unique),
    (field) => unstageRepeats(draft, field, limit)
  ).pipe(Effect.map((errors) => errors.flat()))
