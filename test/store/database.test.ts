import { SqlClient } from "@effect/sql/SqlClient"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Stream from "effect/Stream"
import { describe, expect, inject, onTestFinished, test } from "vitest"
import { DatabaseLive } from "../../layers/database/DatabaseLive.js"
import { MigratorLive } from "../../layers/migrator/MigratorLive.js"
import { migrations } from "../../migrations/index.js"
import { Database, explainSqlError } from "../../services/Database.js"
import { Migrator } from "../../services/Migrator.js"
import { Queries } from "../../services/Queries.js"
import { newDatabase, newFolder } from "../support/databases.js"
import { orThrow, settingsIn, useStore } from "../support/store.js"

const store = useStore()
const within = async (body) => {
  const { run } = await store.project({ code: "string" })
  return run(
    Effect.flatMap(Effect.all([SqlClient, Database]), ([sql, database]) => Effect.gen(() => body(sql, database)))
  )
}

test("connections get their own answers, and none sees another's uncommitted rows", () =>
  within(function* (sql, database) {
    yield* sql`CREATE TABLE shared (n integer)`
    const undone = Effect.ignore(
      database.transaction(Effect.zipRight(sql`INSERT INTO shared VALUES (1)`, sql`SELECT 1 / 0`))
    )
    const asking = (n) => Effect.zipRight(undone, sql`SELECT ${n}::integer AS n, (SELECT count(*) FROM shared) AS rows`)
    const numbers = Array.from({ length: 60 }, (_, n) => n)
    expect(yield* Effect.forEach(numbers, asking, { concurrency: 8 })).toEqual(numbers.map((n) => [{ n, rows: 0 }]))
  }))

test("a COPY that fails half way is undone, and leaves the connection usable", () =>
  within(function* (sql, database) {
    yield* sql`CREATE TABLE copied (n integer)`
    const copy = (...chunks) =>
      database.transaction(
        database.copyIn(
          "COPY copied FROM STDIN",
          chunks.map((text) => Buffer.from(text))
        )
      )
    expect(explainSqlError(yield* Effect.flip(copy("1\nx\n", "2\n".repeat(200_000))))).toMatch(/invalid input syntax/)
    yield* copy("7\n")
    expect(yield* sql`SELECT n FROM copied`).toEqual([{ n: 7 }])
  }))

test("a commit that fails is an error, not a defect", () =>
  within(function* (sql, database) {
    yield* sql`CREATE TABLE deferred (n integer UNIQUE DEFERRABLE INITIALLY DEFERRED)`
    const error = yield* Effect.flip(database.transaction(sql`INSERT INTO deferred VALUES (1), (1)`))
    expect(explainSqlError(error)).toMatch(/duplicate key/)
  }))

describe("a person's query", () => {
  const ask = async (query) => {
    const { run } = await store.project({ code: "string" })
    const rows = Effect.flatMap(Queries, (queries) => queries.run(query, Stream.runCollect))
    return [
      ...(await run(Effect.mapError(rows, (error) => (error._tag === "SqlError" ? error.cause : error))))
    ].flatMap((batch) => batch.rows)
  }

  test("gives exact values, in any number", async () => {
    expect(
      await ask(
        "/* first */ SELECT 9223372036854775807, 1.10, '2024-03-04 10:00:00.000001+01'::timestamptz, true, NULL;"
      )
    ).toEqual([["9223372036854775807", "1.10", "2024-03-04T09:00:00.000001Z", "true", null]])
    expect(await ask("SELECT generate_series(1, 2100)")).toHaveLength(2100)
  })

  test("leaves nothing of what a read-only transaction allows", async () => {
    await ask("EXPLAIN ANALYZE CREATE TABLE made AS SELECT 1").catch((error) =>
      expect(error.message).toMatch(/read-only/)
    )
    expect(await store.sql("SELECT to_regclass('made') AS made")).toEqual([{ made: null }])
  })

  test.each([
    ["DELETE FROM lorebase.outbox", /read-only/],
    ["SELECT 1; COMMIT; DELETE FROM lorebase.outbox", /multiple commands/],
    ["WITH gone AS (DELETE FROM lorebase.outbox RETURNING 1) SELECT * FROM gone", /data-modifying/],
    ["EXPLAIN ANALYZE DELETE FROM lorebase.outbox", /read-only/],
    ["SELECT nextval('lorebase.outbox_id_seq')", /read-only/],
    ["SELECT set_config('transaction_read_only', 'off', true)", /read-write/]
  ])("cannot be %s", (query, message) => expect(ask(query)).rejects.toThrow(message))
})

describe("migrations", () => {
  const later = { name: "later", sql: "CREATE TABLE lorebase.later ()" }
  const migrated = async () => {
    const { drop, environment } = await newDatabase()
    onTestFinished(drop)
    const call = (method, known) =>
      Effect.flatMap(Migrator, (migrator) => migrator[method]).pipe(
        Effect.provide(
          MigratorLive(known).pipe(
            Layer.provide(DatabaseLive("use")),
            Layer.provide(settingsIn(newFolder(), environment))
          )
        ),
        Effect.either,
        Effect.runPromise,
        orThrow
      )
    await Promise.all([call("prepare", migrations), call("prepare", migrations)])
    return call
  }

  test("apply by themselves on the embedded database, and wait for migrate on a server in use", async () => {
    const call = await migrated()
    const refusal = await call("prepare", [...migrations, later]).catch((error) => error.message)
    const { applied } = await call("migrate", [...migrations, later])
    expect([refusal, applied]).toEqual(
      inject("engine") === "server" ? [expect.stringContaining("lorebase-scribe migrate"), ["later"]] : [undefined, []]
    )
    await expect(call("prepare", migrations)).rejects.toThrow("from a newer release")
  })

  test("that differ from the applied ones are refused, and one that fails leaves nothing", async () => {
    const call = await migrated()
    await expect(call("prepare", [later])).rejects.toThrow(
      "Migration 1 is missing from the database, or is not this release's"
    )
    await expect(
      call("migrate", [...migrations, later, { name: "broken", sql: "SELECT 1 / 0" }])
    ).rejects.toMatchObject({ _tag: "SqlError" })
    expect((await call("migrate", [...migrations, later])).applied).toEqual(["later"])
  })
})
