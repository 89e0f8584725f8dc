import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Stream from "effect/Stream"
import pg from "pg"
import { Database, type TextRows } from "../../services/Database.js"
import { NotAQuery, Queries, type ResultBatch } from "../../services/Queries.js"
import { rowReader } from "../../src/values/encodings.js"
import type { ValueType } from "../../src/values/types.js"

const { BOOL, FLOAT4, FLOAT8, INT2, INT4, INT8, JSON: JSON_TEXT, JSONB, TIMESTAMPTZ } = pg.types.builtins

/** Any other type is shown as Postgres writes it, which for a decimal or a date is Scribe's way too. */
const TYPES = new Map<number, ValueType>([
  [BOOL, { name: "boolean" }],
  [TIMESTAMPTZ, { name: "timestamp" }],
  ...[INT2, INT4, INT8].map((oid) => [oid, { name: "integer" }] as const),
  ...[FLOAT4, FLOAT8].map((oid) => [oid, { name: "float" }] as const),
  ...[JSON_TEXT, JSONB].map((oid) => [oid, { name: "json" }] as const)
])

const typed = ({ columns, rows }: TextRows): ResultBatch => {
  const types = columns.map(({ typeOid }) => TYPES.get(typeOid) ?? { name: "string" as const })
  return {
    columns: columns.map(({ name }, index) => ({ name, type: types[index]! })),
    rows: rows.map(rowReader(types))
  }
}

export const QueriesLive: Layer.Layer<Queries, never, Database> = Layer.effect(
  Queries,
  Effect.map(Database, (database) =>
    Queries.of({
      run: (query, use) =>
        Effect.gen(function* () {
          // This only picks the message and the way to run it. The snapshot is what guards the data.
          const verb = /\w+/.exec(query.replace(/--.*|\/\*[^]*?\*\//g, " "))?.[0].toLowerCase() ?? ""
          const isPlain = ["show", "explain"].includes(verb)
          if (!isPlain && !["select", "with", "table", "values"].includes(verb)) return yield* new NotAQuery()
          const batches = isPlain ? Stream.fromEffect(database.textQuery(query)) : database.cursor(query)
          return yield* database.snapshot(use(Stream.map(batches, typed)))
        })
    })
  )
)
