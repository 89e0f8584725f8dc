import { SqlClient } from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import * as Effect from "effect/Effect"
import { SchemaRefused } from "../../services/Catalog.js"
import { Database } from "../../services/Database.js"
import { Revisions } from "../../services/Revisions.js"
import { type Domain, sameMember } from "../../src/schema/model.js"
import { tablesOf } from "../../src/store/tables.js"
import { brokenConstraints, changesKey, lossFromDroppedAttributes, lossFromDroppedKind } from "./dataChecks.js"
import type { KindChange } from "./KindChange.js"
import { addColumns, createTables, updateIndexes } from "./kindTables.js"
import { retype } from "./retyping.js"

const reshapeKind = Effect.fnUntraced(function* (change: KindChange) {
  const hasHistory = yield* (yield* Revisions).anyLanded(change.next, change.kind.number)
  if (hasHistory && changesKey(change)) {
    const reason =
      `The primary key of ${change.kind.name} cannot change, since its history is kept by key. To rename a part, keep its id. ` +
      "For another key, give the Kind a new id, which starts it afresh."
    return yield* new SchemaRefused({ reasons: [reason] })
  }
  yield* addColumns(change)
  const losses = hasHistory ? [...(yield* lossFromDroppedAttributes(change)), ...(yield* retype(change))] : []
  const reasons = yield* brokenConstraints(change)
  if (reasons.length > 0) return yield* new SchemaRefused({ reasons })
  yield* updateIndexes(change, hasHistory)
  return losses
})

/** Brings every Kind's tables to the next schema. Gives a sentence for each place where values leave `main`. */
export const reshapeTables = (
  previous: Domain | undefined,
  next: Domain
): Effect.Effect<Array<string>, SchemaRefused | SqlError, SqlClient | Database | Revisions> =>
  Effect.gen(function* () {
    const [sql, database] = [yield* SqlClient, yield* Database]
    const losses: Array<string> = []
    for (const kind of next.model.kinds) {
      const tables = tablesOf(next, kind)
      const earlier = previous && sameMember(previous.model.kinds, kind)
      if (previous === undefined || earlier === undefined) yield* createTables(sql, tables, kind)
      else if (JSON.stringify(earlier) !== JSON.stringify(kind)) {
        losses.push(...(yield* reshapeKind({ ...tables, sql, database, previous, next, earlier, kind })))
      }
    }
    for (const kind of previous?.model.kinds ?? []) {
      if (sameMember(next.model.kinds, kind) === undefined) {
        losses.push(...(yield* lossFromDroppedKind(sql, next, kind)))
      }
    }
    return losses
  })
