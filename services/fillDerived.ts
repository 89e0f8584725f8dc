import type { SqlClient } from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import type { ExpressionLimits } from "../src/expressions/limits.js"
import { keyLabel } from "../src/history/typedKey.js"
import { compileDerivations, type Underivable, withInputs } from "../src/schema/derivations.js"
import { type Attribute, isDerived, isSensitive, keyAttributes, type Kind } from "../src/schema/model.js"
import { selectList } from "../src/store/tables.js"
import { quoted } from "../src/text/phrases.js"
import { rowReader, sqlType, sqlWriter, type Value } from "../src/values/encodings.js"
import type { Database } from "./Database.js"
import { inTurns } from "./inTurns.js"

export interface Filling {
  readonly sql: SqlClient
  readonly database: typeof Database.Service
  readonly kind: Kind
  readonly expressionLimits: ExpressionLimits
}

export interface Rows {
  readonly table: string
  /** On the alias `r`. */
  readonly condition: string
  /** By default all that are derived. */
  readonly attributes?: ReadonlyArray<Attribute>
  /** Stops once so many rows have failed, and gives them. Without it, a value that fails is left absent. */
  readonly mostFailures?: number
}

export interface FailedRow extends Underivable {
  readonly tid: string
  /** Names the Record, unless its key is sensitive. */
  readonly record: string
}

/** Works out the derived columns of some rows of a Kind, in batches. Call it in a transaction. */
export const fillDerived = (
  { database, expressionLimits, kind, sql }: Filling,
  { attributes = kind.attributes.filter(isDerived), condition, mostFailures, table }: Rows
): Effect.Effect<Array<FailedRow>, SqlError> =>
  Effect.gen(function* () {
    const failures: Array<FailedRow> = []
    if (attributes.length === 0) return failures
    const key = keyAttributes(kind)
    const needed = withInputs(kind, [...key, ...attributes])
    const nameOf = (values: ReadonlyArray<Value>): string =>
      key.some(isSensitive)
        ? `A Record of ${kind.name}`
        : `${kind.name} ${quoted(keyLabel(kind, values.slice(0, key.length) as Array<string>))}`
    const [read, derive] = [rowReader(needed.map(({ type }) => type)), compileDerivations(needed, expressionLimits)]
    const writers = attributes.map((one) => ({ position: needed.indexOf(one), write: sqlWriter(one.type) }))
    const assignments = attributes.map(({ column, type }, at) => `${column} = (row ->> ${at + 1})::${sqlType(type)}`)
    const update = `
      UPDATE ${table} SET ${assignments.join(", ")} FROM jsonb_array_elements($1) row WHERE ctid = (row ->> 0)::tid`
    const goesOn = () => failures.length < (mostFailures ?? Infinity)

    const fillBatch = Effect.fnUntraced(function* (batch: ReadonlyArray<Array<Value>>) {
      const filled: Array<Array<Value>> = []
      yield* inTurns(batch, (rows) => {
        for (const [tid, ...cells] of rows) {
          const values = read(cells)
          const failure = derive(values)
          if (failure !== undefined && mostFailures !== undefined) {
            failures.push({ ...failure, tid: tid!, record: nameOf(values) })
          } else {
            filled.push([tid!, ...writers.map(({ position, write }) => values[position]! && write(values[position]))])
          }
        }
        return goesOn()
      })
      // Each batch has to find its rows by address. A hash join would scan the whole table for each.
      yield* sql`SET LOCAL enable_hashjoin = off; SET LOCAL enable_mergejoin = off`
      yield* sql.unsafe(update, [JSON.stringify(filled)])
      yield* sql`SET LOCAL enable_hashjoin = DEFAULT; SET LOCAL enable_mergejoin = DEFAULT`
      return goesOn()
    })
    yield* Stream.runForEachWhile(
      database.cursor(`SELECT ctid, ${selectList(needed, "r")} FROM ${table} r WHERE NOT r.dead AND ${condition}`),
      ({ rows }) => (rows.length === 0 ? Effect.succeed(true) : fillBatch(rows))
    )
    return failures
  })
