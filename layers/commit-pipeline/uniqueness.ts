import type { SqlError } from "@effect/sql/SqlError"
import * as Effect from "effect/Effect"
import { ConstraintBroken } from "../../services/CommitPipeline.js"
import type { Field } from "../../src/mapping/plan.js"
import { type Attribute, isDerived } from "../../src/schema/model.js"
import { uniqueValue } from "../../src/store/tables.js"
import { clashErrors } from "../../src/sync/clashes.js"
import type { RowError } from "../../src/sync/rows.js"
import type { Draft, KindDraft } from "./Draft.js"
import { withoutNestedLoops } from "./planning.js"

/** Defines `clash`: for each value that two Records would have after landing, the staged rows with it. `counts` picks those rows. */
const clashes = ({ isCurrent, live, rev }: KindDraft, attribute: Attribute, counts: string): string => `
  staged AS (
    SELECT ${uniqueValue(attribute, "s")} AS value, locator AS line, ctid AS tid FROM ${live} s WHERE rev = ${rev} AND ${counts}
  ),
  holder AS (
    SELECT * FROM staged WHERE value IS NOT NULL
    UNION ALL
    SELECT value, NULL, NULL FROM (SELECT ${uniqueValue(attribute, "c")} AS value, key FROM ${live} c WHERE ${isCurrent("c")}) c
    WHERE value IN (SELECT value FROM staged)
      AND NOT EXISTS (SELECT FROM ${live} s WHERE s.rev = ${rev} AND s.key = c.key AND ${counts})
  ),
  clash AS (
    SELECT array_agg(tid) AS tids, array_remove(array_agg(line ORDER BY line), NULL) AS lines
    FROM holder WHERE value IN (SELECT value FROM holder GROUP BY value HAVING count(*) > 1) GROUP BY value
  )`

const unstageRepeats = (
  draft: Draft,
  { attribute, mapping }: Pick<Field, "attribute"> & Partial<Field>,
  limit: number
) => {
  // A value that upstream did not change leaves a corrected Record's as it is.
  const setsValue = `NOT EXISTS (
    SELECT FROM ${draft.live} w WHERE w.key = s.key AND w.source = s.source AND NOT w.shown AND ${draft.isLanded("w")}
      AND w.${attribute.column} IS NOT DISTINCT FROM s.${attribute.column})`
  const statement = `
    WITH ${clashes(draft, attribute, setsValue)},
      unstaged AS (DELETE FROM ${draft.live} WHERE ctid = ANY (ARRAY(SELECT unnest(tids) FROM clash)))
    SELECT to_json(lines[1:${limit}]) AS lines FROM clash ORDER BY clash.lines[1] LIMIT ${limit}`
  const explain = (others: string): string =>
    `${attribute.name} is unique, but ${others === "" ? "another Record has this value" : `this value is also at ${others}`}. Change one of them`
  return Effect.map(draft.sql.unsafe<{ lines: Array<number> }>(statement), (found) =>
    found.flatMap(({ lines }) => clashErrors(draft.input.name, lines, mapping?.column ?? null, explain))
  )
}

/**
 * Unstages the rows that would leave a unique value in two Records. The Record of such a row keeps its old value,
 * which another staged row may have taken, so call it until it finds nothing.
 */
export const unstageRepeatedValues = (draft: Draft, limit: number): Effect.Effect<Array<RowError>, SqlError> =>
  Effect.forEach(
    [...draft.plan.fields, ...draft.kind.attributes.filter(isDerived).map((attribute) => ({ attribute }))].filter(
      ({ attribute }) => attribute.definition.unique
    ),
    (field) => unstageRepeats(draft, field, limit)
  ).pipe(Effect.map((errors) => errors.flat()))

/** The last word, under the Domain's lock: `main` may have changed since staging, and merged rows mix both sides. */
export const verifyUnique = (draft: KindDraft): Effect.Effect<void, ConstraintBroken | SqlError> =>
  Effect.gen(function* () {
    const { kind, live, rev, sql } = draft
    const attributes = kind.attributes.filter(({ definition }) => definition.unique)
    if (attributes.length === 0) return
    const [staged] = yield* sql.unsafe<{ count: number }>(`SELECT count(*) FROM ${live} WHERE rev = ${rev}`)
    for (const attribute of attributes) {
      const found = yield* withoutNestedLoops(
        draft,
        staged!.count,
        sql.unsafe(`WITH ${clashes(draft, attribute, "s.shown")} SELECT FROM clash LIMIT 1`)
      )
      if (found.length > 0) {
        return yield* new ConstraintBroken({
          rule: `${attribute.link ? `The target of ${attribute.link.relation}` : `${kind.name}.${attribute.name}`} is unique, and this would leave one value in two Records`
        })
      }
    }
  })
