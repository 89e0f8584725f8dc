/** The statements that set staged rows against those that the Source last wrote. */
import type { SqlError } from "@effect/sql/SqlError"
import * as Effect from "effect/Effect"
import { isDerived } from "../../src/schema/model.js"
import { comparable } from "../../src/store/tables.js"
import { DIGEST_BYTES } from "../../src/sync/digests.js"
import type { Difference } from "../../src/sync/holds.js"
import { type Draft, IS_OWN_REMOVAL, isLastWritten, keepsMarks, replaces, unpackDigests } from "./Draft.js"

const REMOVALS_AT_ONCE = 1_000_000

/**
 * Unstages rows that are only spelled differently. The written row takes their digest, so the next run skips them,
 * or their watermark, so a late file does not replace it.
 */
export const unstageUnchanged = (draft: Draft): Effect.Effect<void, SqlError> => {
  const { live, plan, run, sql } = draft
  const isSame = plan.fields.map(
    ({ attribute }) => `${comparable(attribute, "s")} IS NOT DISTINCT FROM ${comparable(attribute, "c")}`
  )
  const unstage = `DELETE FROM ${live} s USING ${live} c WHERE ${replaces(draft)} AND NOT s.dead AND ${isSame.join(" AND ")}`
  const taken = !plan.isIncremental ? "digest" : keepsMarks(draft) ? "mark" : undefined
  return Effect.asVoid(
    sql.unsafe(
      run.dryRun || taken === undefined
        ? unstage
        : `WITH same AS (${unstage} RETURNING c.ctid AS tid, s.${taken})
           UPDATE ${live} c SET ${taken} = same.${taken} FROM same
           WHERE c.ctid = same.tid AND c.${taken} IS DISTINCT FROM same.${taken}`
    )
  )
}

/** A Source owns the Attributes that it maps. The others keep the values that they have. */
export const keepUnmappedValues = (draft: Draft): Effect.Effect<void, SqlError> => {
  const { kind, live, plan, sql } = draft
  const columns = kind.attributes
    .filter((attribute) => !isDerived(attribute) && !plan.fields.some((field) => field.attribute === attribute))
    .map(({ column }) => column)
  if (columns.length === 0) return Effect.void
  return Effect.asVoid(
    sql.unsafe(`
      UPDATE ${live} s SET ${columns.map((column) => `${column} = c.${column}`).join(", ")} FROM ${live} c
      WHERE ${replaces(draft)} AND c.shown AND NOT s.dead AND (${columns.map((column) => `c.${column} IS NOT NULL`).join(" OR ")})`)
  )
}

/** A removal is staged as a dead row with the key alone. */
export const stageRemovals = (draft: Draft, digests: Uint8Array): Effect.Effect<void, SqlError> =>
  Effect.gen(function* () {
    const { live, rev, sql } = draft
    for (let start = 0; start < digests.length; start += REMOVALS_AT_ONCE * DIGEST_BYTES) {
      yield* sql.unsafe(
        `INSERT INTO ${live} (rev, branch, source, key, dead)
         SELECT ${rev}, branch, source, key, true FROM ${live} c
         WHERE ${isLastWritten(draft)} AND digest IN (SELECT digest FROM ${unpackDigests("$1")} gone)`,
        [digests.subarray(start, start + REMOVALS_AT_ONCE * DIGEST_BYTES)]
      )
    }
  })

export const unstageRemovals = ({ live, rev, sql }: Draft): Effect.Effect<void, SqlError> =>
  Effect.asVoid(sql.unsafe(`DELETE FROM ${live} WHERE rev = ${rev} AND ${IS_OWN_REMOVAL}`))

export const measure = (draft: Draft): Effect.Effect<Omit<Difference, "held">, SqlError> => {
  const { live, plan, rev, sql } = draft
  const attributes = plan.fields.map(({ attribute }) => attribute)
  const blankings = attributes.map(
    ({ column }) => `count(*) FILTER (WHERE s.${column} IS NULL AND c.${column} IS NOT NULL AND NOT s.dead)`
  )
  return Effect.map(
    sql.unsafe<{ added: number; changed: number; removed: number; blanked: Array<number> }>(`
      SELECT
        count(*) FILTER (WHERE c.key IS NULL) AS added,
        count(c.key) FILTER (WHERE NOT s.dead) AS changed,
        count(c.key) FILTER (WHERE s.dead) AS removed,
        to_json(ARRAY[${blankings.join(", ")}]) AS blanked
      FROM ${live} s LEFT JOIN ${live} c ON c.key = s.key AND ${isLastWritten(draft)}
      WHERE s.rev = ${rev}`),
    ([counts]) => ({
      ...counts!,
      blanked: attributes.map(({ name }, index) => ({ attribute: name, records: counts!.blanked[index]! }))
    })
  )
}
