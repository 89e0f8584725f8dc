import type { SqlError } from "@effect/sql/SqlError"
import * as Effect from "effect/Effect"
import { ConstraintBroken } from "../../services/CommitPipeline.js"
import { fillDerived } from "../../services/fillDerived.js"
import { isDerived } from "../../src/schema/model.js"
import type { RowError } from "../../src/sync/rows.js"
import { keepUnmappedValues } from "./comparison.js"
import type { Draft, KindDraft } from "./Draft.js"

/** Fills the derived columns of a run's rows, and unstages the rows for which that fails. */
export const deriveStaged = (draft: Draft, limit: number): Effect.Effect<Array<RowError>, SqlError> =>
  Effect.gen(function* () {
    const { kind, live, rev, sql } = draft
    if (!kind.attributes.some(isDerived)) return []
    // An Attribute that the Source does not map can be an input too.
    yield* keepUnmappedValues(draft)
    const failures = yield* fillDerived(draft, { table: live, condition: `r.rev = ${rev}`, mostFailures: limit })
    if (failures.length === 0) return []
    const unstaged = yield* sql.unsafe<{ tid: string; line: number; key: string }>(
      `DELETE FROM ${live} WHERE ctid = ANY ($1::tid[]) RETURNING ctid::text AS tid, locator AS line, key`,
      [failures.map(({ tid }) => tid)]
    )
    const messages = new Map(failures.map(({ message, tid }) => [tid, message]))
    return unstaged.map(({ key, line, tid }) => ({ line, key, column: null, message: messages.get(tid)! }))
  })

/** A composed row mixes the inputs of several parties, so its derived values are worked out last. */
export const deriveComposed = (draft: KindDraft): Effect.Effect<void, ConstraintBroken | SqlError> =>
  Effect.flatMap(
    fillDerived(draft, { table: draft.live, condition: `r.rev = ${draft.rev} AND r.source IS NULL`, mostFailures: 1 }),
    ([failure]) =>
      failure === undefined ? Effect.void : new ConstraintBroken({ rule: `${failure.record}: ${failure.message}` })
  )
