import { SqlClient } from "@effect/sql/SqlClient"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { createHash } from "node:crypto"
import type { Migration } from "../../migrations/index.js"
import { Database } from "../../services/Database.js"
import { FormatMismatch, Migrator } from "../../services/Migrator.js"
import { Settings } from "../../services/Settings.js"

const checksumOf = ({ sql }: Migration): string => createHash("sha256").update(sql).digest("hex")

export const MigratorLive = (
  migrations: ReadonlyArray<Migration>
): Layer.Layer<Migrator, never, Database | SqlClient | Settings> =>
  Layer.effect(
    Migrator,
    Effect.gen(function* () {
      const sql = yield* SqlClient
      const database = yield* Database
      const isEmbedded = (yield* Settings).database.dsn === undefined

      const storedVersion = Effect.gen(function* () {
        const tables = yield* sql`SELECT FROM pg_tables WHERE schemaname = 'lorebase' AND tablename = 'migrations'`
        if (tables.length === 0) return 0
        const applied = yield* sql<{
          id: number
          checksum: string
        }>`SELECT id, checksum FROM lorebase.migrations ORDER BY id`
        const version = applied.at(-1)?.id ?? 0
        if (version > migrations.length) {
          const message = `The database has format ${version}, from a newer release; this one knows up to ${migrations.length}. Upgrade lorebase-scribe.`
          return yield* new FormatMismatch({ message })
        }
        const odd = applied.findIndex(
          ({ checksum, id }, index) => id !== index + 1 || checksum !== checksumOf(migrations[index]!)
        )
        if (odd >= 0) {
          const message = `Migration ${odd + 1} is missing from the database, or is not this release's. Use the release that made the database.`
          return yield* new FormatMismatch({ message })
        }
        return version
      })

      const migrate = database.transaction(
        Effect.gen(function* () {
          yield* sql`SELECT pg_advisory_xact_lock(hashtextextended('lorebase migrations', 0))`
          const version = yield* storedVersion
          if (version === 0) {
            // CREATE SCHEMA IF NOT EXISTS needs the right to create one, even where an administrator already did.
            const schemas = yield* sql`SELECT FROM pg_namespace WHERE nspname = 'lorebase'`
            if (schemas.length === 0) yield* sql`CREATE SCHEMA lorebase`
            yield* sql`
              CREATE TABLE IF NOT EXISTS lorebase.migrations (
                id integer PRIMARY KEY, name text NOT NULL, checksum text NOT NULL, applied_at timestamptz NOT NULL DEFAULT now()
              )`
          }
          const due = migrations.slice(version)
          for (const [index, migration] of due.entries()) {
            yield* sql.unsafe(migration.sql)
            yield* sql`INSERT INTO lorebase.migrations VALUES (${version + index + 1}, ${migration.name}, ${checksumOf(migration)})`
          }
          return { version: migrations.length, applied: due.map(({ name }) => name) }
        })
      )

      const prepare = Effect.gen(function* () {
        const version = yield* storedVersion
        if (version === migrations.length) return
        if (version > 0 && !isEmbedded) {
          const message = `The database has format ${version}, and this release needs ${migrations.length}. Upgrade everything that uses it, then run lorebase-scribe migrate.`
          return yield* new FormatMismatch({ message })
        }
        yield* migrate
      })

      return { migrate, prepare }
    })
  )
