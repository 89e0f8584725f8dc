import type { SqlError } from "@effect/sql/SqlError"
import * as Effect from "effect/Effect"
import type { PendingRevision } from "../../services/Revisions.js"
import type { Domain } from "../../src/schema/model.js"
import { tablesOf } from "../../src/store/tables.js"
import type { Store } from "./Draft.js"

/**
 * A pending mark goes only together with its rows, which would show without it.
 * The mark goes first: that waits for any transaction that is still adding rows under it.
 */
export const discard = (
  { database, revisions, sql }: Store,
  domain: Domain,
  pending: ReadonlyArray<PendingRevision>
): Effect.Effect<void, SqlError> =>
  Effect.forEach(
    pending,
    ({ kind, rev }) =>
      sql
        .unsafe(`DELETE FROM ${tablesOf(domain, { number: kind }).live} WHERE rev = ${rev}`)
        .pipe(Effect.whenEffect(revisions.discard(rev)), database.transaction),
    { discard: true }
  )
