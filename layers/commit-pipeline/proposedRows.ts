/** An incremental run's Revision replaces that of the open Proposal, so it takes over the rows that it has no newer ones for. */
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { PART_LINES } from "../../src/sync/rows.js"
import { type Draft, isStaged, PROPOSED_REMOVAL } from "./Draft.js"
import { refreshStatistics, withoutNestedLoops } from "./planning.js"

export const proposedRevision = Effect.fnUntraced(function* ({ proposals, revisions, run }: Draft) {
  const proposal = yield* proposals.openFor({ source: run.source.id })
  return Option.isNone(proposal) ? undefined : (yield* revisions.pendingIn(proposal.value))[0]!.rev
})

/** Gives the Revision's new input name. The rows keep files of their own in it, since two runs may have the same line. */
export const keepProposed = Effect.fnUntraced(function* (draft: Draft, earlier: number) {
  const { input, live, rev, revisions, sql } = draft
  const kept = `FROM ${live} c WHERE rev = ${earlier} AND NOT ${isStaged(draft)}`
  const inBulk = <Row extends object>(statement: string, parameters?: ReadonlyArray<unknown>) =>
    withoutNestedLoops(draft, Infinity, sql.unsafe<Row>(statement, parameters))
  const groups = yield* inBulk<{ part: number | null; count: number }>(
    `SELECT locator / ${PART_LINES} AS part, count(*) ${kept} GROUP BY part`
  )
  const parts = groups.flatMap(({ part }) => part ?? [])
  const earlierNames = (yield* revisions.describe([earlier])).get(earlier)!.inputName!.split("/")
  const names = input.name.split("/")
  const [table] = yield* sql<{ columns: string }>`
    SELECT string_agg(attname, ', ') AS columns FROM pg_attribute
    WHERE attrelid = ${live}::regclass AND attnum > 0 AND NOT attisdropped AND attname NOT IN ('rev', 'locator', 'digest')`
  yield* inBulk(
    `INSERT INTO ${live} (rev, locator, digest, ${table!.columns})
     SELECT ${rev}, ($1::jsonb -> (locator / ${PART_LINES})::text)::bigint * ${PART_LINES} + locator % ${PART_LINES},
       CASE WHEN dead THEN ${PROPOSED_REMOVAL} ELSE digest END, ${table!.columns} ${kept}`,
    [JSON.stringify(Object.fromEntries(parts.map((part, index) => [part, names.length + index])))]
  )
  yield* refreshStatistics(
    draft,
    groups.reduce((sum, { count }) => sum + count, 0),
    0
  )
  const name = [...names, ...parts.map((part) => earlierNames[part])].join("/")
  return yield* Effect.as(revisions.renameInput(rev, name), name)
})
