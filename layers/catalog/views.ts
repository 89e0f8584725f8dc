import type { SqlClient } from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import * as Effect from "effect/Effect"
import { SchemaRefused } from "../../services/Catalog.js"
import type { Domain } from "../../src/schema/model.js"
import { quoteIdentifier } from "../../src/store/tables.js"
import { type View, viewsOf } from "../../src/store/views.js"
import { snakeCase } from "../../src/text/names.js"
import { copyGrants, dependentsOf, rebind, refuseIfDependedOn } from "./dependents.js"

interface Named {
  readonly identity: string
  readonly name: string
}

const counterpart = <A extends Named>(among: ReadonlyArray<A>, { identity }: Named): A | undefined =>
  among.find((other) => other.identity === identity)

/** Renames as pairs of quoted names. All go to a spare name first, since one may take the name that another gives up. */
const renames = (before: ReadonlyArray<Named>, after: ReadonlyArray<Named>): Array<readonly [string, string]> => {
  const taken = new Set(after.map(({ name }) => name))
  const moves = before
    .map((one) => ({ from: one.name, spare: `_moved ${one.identity}`, to: counterpart(after, one)?.name }))
    .filter(({ from, to }) => (to === undefined ? taken.has(from) : to !== from))
  return [
    ...moves.map(({ from, spare }) => [quoteIdentifier(from), quoteIdentifier(spare)] as const),
    ...moves.flatMap(({ spare, to }) =>
      to === undefined ? [] : [[quoteIdentifier(spare), quoteIdentifier(to)] as const]
    )
  ]
}

/** Brings the Domain's SQL views from one schema to the next, and keeps their grants and users' views on them. */
export const updateViews = (
  sql: SqlClient,
  previous: Domain | undefined,
  next: Domain
): Effect.Effect<void, SchemaRefused | SqlError> =>
  Effect.gen(function* () {
    const schemaName = snakeCase(next.name)
    const schema = quoteIdentifier(schemaName)
    const qualified = (name: string) => `${schema}.${quoteIdentifier(name)}`
    const spoken = (name: string) => `${schemaName}.${name}`
    const define = (verb: string, { columns, from, name }: View) =>
      sql.unsafe(`${verb} VIEW ${qualified(name)} AS
        SELECT ${columns.map(({ expression, name }) => `${expression} AS ${quoteIdentifier(name)}`).join(", ")} FROM ${from}`)

    const replace = Effect.fnUntraced(function* (earlier: View, view: View) {
      const name = qualified(view.name)
      for (const [from, to] of renames(earlier.columns, view.columns)) {
        yield* sql.unsafe(`ALTER VIEW ${name} RENAME COLUMN ${from} TO ${to}`)
      }
      if (earlier.columns.every((column) => counterpart(view.columns, column)?.type === column.type)) {
        // In place, which disturbs nothing. Postgres then takes new columns only at the end.
        const order = yield* sql<{
          attname: string
        }>`SELECT attname FROM pg_attribute WHERE attrelid = to_regclass(${name}) ORDER BY attnum`
        const places = new Map(order.map(({ attname }, place) => [attname, place]))
        const placeOf = (column: Named) => places.get(column.name) ?? places.size
        return yield* define("CREATE OR REPLACE", {
          ...view,
          columns: view.columns.toSorted((a, b) => placeOf(a) - placeOf(b))
        })
      }
      const dependents = yield* dependentsOf(sql, name)
      yield* sql.unsafe(`ALTER VIEW ${name} RENAME TO _replaced`)
      yield* define("CREATE", view)
      yield* copyGrants(sql, qualified("_replaced"), name)
      yield* rebind(sql, spoken(view.name), dependents)
      yield* sql.unsafe(`DROP VIEW ${qualified("_replaced")}`)
    })

    if ((yield* sql`SELECT FROM pg_namespace WHERE nspname = ${schemaName}`).length === 0) {
      yield* sql.unsafe(`CREATE SCHEMA ${schema}`)
    }
    const relations = yield* sql<{
      relname: string
    }>`SELECT relname FROM pg_class WHERE relnamespace = to_regnamespace(${schema})`
    const existing = new Set(relations.map(({ relname }) => relname))
    // A view that someone dropped is made again.
    const before = (previous === undefined ? [] : viewsOf(previous)).filter(({ name }) => existing.has(name))
    const after = viewsOf(next)
    const clash = after.find(({ name }) => existing.has(name) && !before.some((ours) => ours.name === name))
    if (clash !== undefined) {
      return yield* new SchemaRefused({
        reasons: [`${spoken(clash.name)} exists already, and is not Scribe's. Rename it, the Kind or the Domain.`]
      })
    }

    for (const { name } of before.filter((view) => counterpart(after, view) === undefined)) {
      yield* refuseIfDependedOn(sql, qualified(name))
      yield* sql.unsafe(`DROP VIEW ${qualified(name)}`)
    }
    const kept = before.filter((view) => counterpart(after, view) !== undefined)
    for (const [from, to] of renames(kept, after)) yield* sql.unsafe(`ALTER VIEW ${schema}.${from} RENAME TO ${to}`)
    for (const view of after) {
      const earlier = counterpart(kept, view)
      if (earlier === undefined) yield* define("CREATE", view)
      else if (JSON.stringify(earlier) !== JSON.stringify(view)) yield* replace(earlier, view)
    }
  })
