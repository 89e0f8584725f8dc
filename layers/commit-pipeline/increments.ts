/** Settles the rows of an incremental Source. Its time follows theirs, not the size of the Kind, unless it read everything. */
import type { SqlError } from "@effect/sql/SqlError"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import type { Staged } from "../../services/CommitPipeline.js"
import type { RevisionDiscarded } from "../../services/Revisions.js"
import type { Difference } from "../../src/sync/holds.js"
import { PART_LINES, type RowError } from "../../src/sync/rows.js"
import { markNumeral } from "../../src/sync/watermarks.js"
import { keepUnmappedValues, measure, unstageRemovals, unstageUnchanged } from "./comparison.js"
import { deriveStaged } from "./deriving.js"
import { type Draft, isLastWritten } from "./Draft.js"
import { withoutNestedLoops } from "./planning.js"
import { settleRepeatedKeys } from "./repeatedKeys.js"
import { withUniqueValues } from "./settling.js"
import type { Written } from "./staging.js"

const countOf = ({ sql }: Draft, rows: string, parameters: ReadonlyArray<unknown> = []) =>
  Effect.map(
    sql.unsafe<{ count: number }>(`WITH found AS (${rows}) SELECT count(*) FROM found`, parameters),
    ([row]) => row!.count
  )

const isStaged = ({ live, rev }: Draft) => `EXISTS (SELECT FROM ${live} s WHERE s.rev = ${rev} AND s.key = c.key)`

/**
 * Of a key's rows, the one with the highest watermark stands, and then the one from the latest file. A failed row
 * counts too: it keeps older ones out, and a newer one makes it no longer matter. Gives the failed rows that still do.
 */
const keepNewest = Effect.fnUntraced(function* ({ live, rev, sql }: Draft, failed: ReadonlyArray<RowError>) {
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
  return failed.filter(({ line }) => !lines.has(line))
})

const noteSightings = ({ live, rev, run, sql }: Draft, failedKeys: ReadonlyArray<string>) =>
  sql.unsafe(
    `INSERT INTO lorebase.last_seen (source_id, key, run_id)
     SELECT ${run.source.id}, key, ${run.id} FROM (SELECT key FROM ${live} WHERE rev = ${rev} UNION SELECT unnest($1::text[])) seen
     ON CONFLICT (source_id, key) DO UPDATE SET run_id = excluded.run_id, seen_at = now()`,
    [failedKeys]
  )

const findMissing = (draft: Draft, failedKeys: ReadonlyArray<string>) => {
  const { live, rev, source } = draft
  const missing = `SELECT ${rev}, branch, source, key, true FROM ${live} c
    WHERE ${isLastWritten(draft)} AND NOT ${isStaged(draft)} AND key <> ALL ($1::text[])`
  const staging = `INSERT INTO ${live} (rev, branch, source, key, dead) ${missing} RETURNING 1`
  return countOf(draft, source.definition.on_missing === "remove" ? staging : missing, [failedKeys])
}

/** The run's Revision will replace the open Proposal's, so it takes over the rows that it has no newer ones for. */
const keepProposed = Effect.fnUntraced(function* (draft: Draft) {
  const { input, live, proposals, rev, revisions, run, sql } = draft
  const proposal = yield* proposals.openFor({ source: run.source.id })
  if (Option.isNone(proposal)) return
  const { rev: earlier } = (yield* revisions.pendingIn(proposal.value))[0]!
  const earlierNames = (yield* revisions.describe([earlier])).get(earlier)!.inputName!.split("/")
  const names = [...input.name.split("/"), ...earlierNames.filter((name) => !input.name.split("/").includes(name))]
  yield* revisions.renameInput(rev, names.join("/"))
  const [table] = yield* sql<{ columns: string }>`
    SELECT string_agg(attname, ', ') AS columns FROM pg_attribute
    WHERE attrelid = ${live}::regclass AND attnum > 0 AND NOT attisdropped AND attname NOT IN ('rev', 'locator')`
  yield* sql.unsafe(
    `INSERT INTO ${live} (rev, locator, ${table!.columns})
     SELECT ${rev}, ($1::bigint[])[locator / ${PART_LINES} + 1] * ${PART_LINES} + locator % ${PART_LINES}, ${table!.columns}
     FROM ${live} c WHERE rev = ${earlier} AND NOT ${isStaged(draft)}`,
    [earlierNames.map((name) => names.indexOf(name))]
  )
})

/** The count stops where it can no longer make the run a mass removal or change. */
const countHeld = (draft: Draft, { blanked, removed }: Omit<Difference, "held">) => {
  const most = Math.max(removed, ...blanked.map(({ records }) => records))
  const enough = Math.ceil(most / draft.source.definition.max_removed_fraction) + 1
  return most === 0
    ? Effect.succeed(0)
    : countOf(
        draft,
        `SELECT FROM ${draft.live} c WHERE ${isLastWritten(draft)} LIMIT ${enough < 1e15 ? enough : "ALL"}`
      )
}

export const settleIncrement = (
  draft: Draft,
  { errors: earlier, mayRepeatKeys, rows }: Written,
  maxErrors: number,
  isFirstLoad: boolean
): Effect.Effect<Omit<Staged, "commit">, RevisionDiscarded | SqlError> =>
  Effect.gen(function* () {
    const { increment, live, rev, run, source, sql } = draft
    yield* draft.revisions.pin(rev)
    const keyed = earlier.filter(({ key }) => key !== undefined)
    const failedKeys = keyed.map(({ key }) => key!)
    if (source.definition.stale_after !== undefined && !run.dryRun) yield* noteSightings(draft, failedKeys)
    const missing =
      increment!.isWhole && !isFirstLoad ? yield* withoutNestedLoops(draft, rows, findMissing(draft, failedKeys)) : 0

    const hasSuspects = mayRepeatKeys || keyed.length > 0
    const failed = new Set(hasSuspects ? yield* keepNewest(draft, keyed) : [])
    const noSightings = { digests: new Uint8Array(), lines: [] }
    let errors = hasSuspects
      ? yield* withoutNestedLoops(draft, rows, settleRepeatedKeys(draft, noSightings, [...failed], maxErrors + 2))
      : []
    if (increment!.keepsProposed) yield* keepProposed(draft)
    if (!isFirstLoad) yield* unstageUnchanged(draft)
    errors = errors.concat(yield* deriveStaged(draft, maxErrors + 2))
    yield* sql.unsafe(`
      DELETE FROM ${live} s WHERE rev = ${rev} AND dead
        AND NOT EXISTS (SELECT FROM ${live} c WHERE c.key = s.key AND ${isLastWritten(draft)})`)

    const outdated = keyed.filter((error) => !failed.has(error))
    const isClean = () => earlier.length - outdated.length + errors.length === 0
    const removals = yield* countOf(draft, `SELECT FROM ${live} WHERE rev = ${rev} AND dead`)
    if (!isClean()) yield* unstageRemovals(draft)
    errors = yield* withUniqueValues(draft, rows, errors, maxErrors)
    if (!isFirstLoad) yield* keepUnmappedValues(draft)
    const counts = yield* measure(draft)
    return {
      difference: { ...counts, held: yield* countHeld(draft, counts) },
      errors,
      outdated,
      missing,
      removalsWaiting: isClean() ? 0 : removals
    }
  }).pipe(draft.database.transaction, Effect.withSpan("CommitPipeline.settle"))
