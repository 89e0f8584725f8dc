import type { SqlError } from "@effect/sql/SqlError"
import * as Effect from "effect/Effect"
import { indexesOf } from "../../src/store/indexes.js"
import type { KindWork } from "./Draft.js"

/** A new Kind has no indexes until its first rows are in: building one afterwards takes half the time of filling it. */
export const buildMissingIndexes = (
  draft: KindWork,
  concurrency: number,
  firstLoad?: number
): Effect.Effect<void, SqlError> =>
  Effect.gen(function* () {
    const { database, kind, sql } = draft
    const indexes = indexesOf(draft, kind, firstLoad)
    const missing = yield* sql<{ name: string }>`
      SELECT name FROM unnest(${indexes.map(({ name }) => name)}::text[]) name WHERE to_regclass('lorebase.' || name) IS NULL`
    yield* Effect.forEach(
      indexes.filter((index) => missing.some(({ name }) => name === index.name)),
      // IF NOT EXISTS does not hold against another Source's first load building the same index.
      ({ name, statement }) =>
        database.transaction(
          Effect.zipRight(sql`SELECT pg_advisory_xact_lock(hashtextextended(${name}, 0))`, sql.unsafe(statement))
        ),
      { concurrency, discard: true }
    )
  })
