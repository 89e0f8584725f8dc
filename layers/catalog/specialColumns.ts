/** What a new schema means for derived and vault Attributes. */
import type { SqlError } from "@effect/sql/SqlError"
import * as Effect from "effect/Effect"
import { SchemaRefused } from "../../services/Catalog.js"
import { fillDerived } from "../../services/fillDerived.js"
import type { ExpressionLimits } from "../../src/expressions/limits.js"
import { isDerived, isVault, sameMember } from "../../src/schema/model.js"
import { isNotPending } from "../../src/store/tables.js"
import { IS_SHOWN_ANYWHERE } from "./dataChecks.js"
import type { KindChange } from "./KindChange.js"

/** Fills the columns of new and changed derivations, in history too. Call it once their inputs are retyped. */
export const fillNewDerivations = (
  change: KindChange,
  expressionLimits: ExpressionLimits
): Effect.Effect<void, SchemaRefused | SqlError> =>
  Effect.gen(function* () {
    const { copies, earlier, kind, live, past } = change
    const attributes = kind.attributes.filter((one) => isDerived(one) && !earlier.columns.includes(one.column))
    const fill = (table: string, condition: string, mostFailures?: number) =>
      fillDerived({ ...change, expressionLimits }, { table, condition, attributes, mostFailures })
    const [failure] = yield* fill(live, IS_SHOWN_ANYWHERE, 1)
    if (failure !== undefined) {
      return yield* new SchemaRefused({
        reasons: [`${failure.record}: ${failure.message}. Correct it, or change the derivation.`]
      })
    }
    yield* fill(live, `${isNotPending("r")} AND NOT (${IS_SHOWN_ANYWHERE})`)
    yield* fill(past, "true")
    yield* fill(copies, "true")
  })

/** No column is ever dropped, so an Attribute that became a vault one would keep its earlier values in clear. */
export const refuseVaultChanges = (change: KindChange): Effect.Effect<void, SchemaRefused | SqlError> =>
  Effect.gen(function* () {
    const { earlier, kind, live, past, sql } = change
    for (const attribute of kind.attributes) {
      const before = sameMember(earlier.attributes, attribute)
      if (before === undefined || before.column === attribute.column || !(isVault(before) || isVault(attribute))) {
        continue
      }
      const held = [live, past].map((table) => `SELECT FROM ${table} WHERE ${before.column} IS NOT NULL`)
      if ((yield* sql.unsafe(`${held.join(" UNION ALL ")} LIMIT 1`)).length === 0) continue
      const what = !isVault(before) ? "become a vault Attribute" : isVault(attribute) ? "be retyped" : "leave the vault"
      const reason =
        `${kind.name}.${attribute.name} has values, so it cannot ${what}. Add a new Attribute, sync it, and then drop this one.` +
        (isVault(before) ? "" : " Its history stays in clear: to leave none, sync into a new database.")
      return yield* new SchemaRefused({ reasons: [reason] })
    }
  })
