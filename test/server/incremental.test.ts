import * as fc from "effect/FastCheck"
import pg from "pg"
import { expect, onTestFinished, test } from "vitest"
import { holding } from "../support/blocking.js"
import { newCli } from "../support/cli.js"
import { newDatabase, onServer } from "../support/databases.js"
import { withServer } from "../support/needs.js"

/** `init` on a real table, which is then made incremental. */
const syncedTable = async (keys) => {
  const upstream = await newDatabase("server")
  onTestFinished(upstream.drop)
  const sql = async (statement) => (await onServer(upstream.dsn, statement)).rows
  await sql(`
    CREATE TABLE orders (id bigint PRIMARY KEY, total integer, state text, rate numeric, updated_at timestamptz, deleted_at timestamptz);
    INSERT INTO orders SELECT n, 0, 'open', 1, now() - interval '1 day' FROM generate_series(1, 300) n`)
  const cli = await newCli("server", { ERP: upstream.dsn })
  await cli.ok("init", "--connection", "secret://env/ERP", "--table", "orders")
  const added = ["sync_mode: incremental", "watermark_column: updated_at", "tombstone_column: deleted_at", ...keys]
  cli.write(
    "data.schema.yaml",
    cli.read("data.schema.yaml").replace("type: postgres_table", ["$&", ...added].join("\n    "))
  )
  await cli.ok("schema", "apply", "data.schema.yaml")
  const totals = (from) => `SELECT id::int, total::int FROM ${from} ORDER BY id`
  return {
    ...cli,
    sql,
    upstream: upstream.dsn,
    sync: (...words) => cli.json("sync", "data", "orders", ...words),
    kind: async () => (await onServer(cli.dsn, totals("data.orders"))).rows,
    table: () => sql(totals("orders WHERE deleted_at IS NULL AND state <> 'archived'"))
  }
}

withServer("an incremental Postgres table", () => {
  test("gets a commit that comes after later rows were read, and counts what it no longer finds", async () => {
    const { kind, sql, sync, upstream } = await syncedTable([`scope_filter: "state <> 'archived'"`])
    await sync()
    const late = await holding(upstream, "UPDATE orders SET total = 1, updated_at = now() WHERE id = 1")
    await sql("UPDATE orders SET total = 2, updated_at = now() WHERE id = 2; DELETE FROM orders WHERE id = 3")
    await sql("UPDATE orders SET state = 'archived', updated_at = now() WHERE id = 4")
    expect(await sync()).toMatchObject({ changed: 1 })
    await late.query("COMMIT")
    expect(await sync()).toMatchObject({ mode: "incremental", rows_read: 2, changed: 1 })
    expect(await sync("--full")).toMatchObject({ missing: 2, removed: 0, merge: "none" })
    expect((await kind()).slice(0, 4).map(({ total }) => total)).toEqual([1, 2, 0, 0])
  })

  test("takes more decimals than init saw, names the key of a row that fails, and retries it", async () => {
    const { json, ok, sql, sync } = await syncedTable([])
    await sync()
    await sql(
      "UPDATE orders SET rate = CASE id WHEN 7 THEN 'NaN' ELSE 0.125 END, updated_at = now() WHERE id IN (7, 8)"
    )
    expect(await sync()).toMatchObject({ changed: 1, row_errors: [{ message: expect.stringContaining('(key "7")') }] })
    await sql("UPDATE orders SET rate = 2 WHERE id = 7")
    await ok("dead-letters", "retry", "data", "orders")
    expect(await json("dead-letters", "list", "data", "orders")).toEqual([])
  })

  test("that is written to throughout, with ties, late commits and hard deletes, ends up equal to its Kind", async () => {
    const { kind, sync, table, upstream } = await syncedTable([
      `scope_filter: "state <> 'archived'"`,
      "on_missing: remove"
    ])
    const writer = new pg.Client(upstream)
    await writer.connect()
    // Whole seconds make ties, and a time from before the commit is what a slow transaction leaves.
    const stamp = (lateness) => `date_trunc('second', now()) - interval '${lateness} seconds'`
    const changes = fc.sample(
      fc.tuple(fc.nat(19), fc.integer({ min: 1, max: 400 }), fc.constantFrom(0, 0, 0, 120)),
      1500
    )
    const statementFor = ([what, id, lateness], total) =>
      what === 0
        ? `DELETE FROM orders WHERE id = ${id}`
        : `INSERT INTO orders VALUES (${id}, ${total}, 'open', 1, ${stamp(lateness)}, ${what === 1 ? "now()" : "NULL"})
           ON CONFLICT (id) DO UPDATE SET (total, updated_at, deleted_at) = (excluded.total, excluded.updated_at, excluded.deleted_at)`
    let [runs, written] = [0, 0]
    const writing = (async () => {
      for (; runs < 6 || written < changes.length; written++) {
        await writer.query(`${statementFor(changes[written % changes.length], written)}; SELECT pg_sleep(0.001)`)
      }
      await writer.end()
    })()
    for (; runs < 6; runs++) {
      expect(await sync()).toMatchObject({ status: "succeeded", rows_failed: 0, merge_blocked: null })
    }
    await writing

    // Only the hard deletes need a full read.
    expect(await sync()).toMatchObject({ mode: "incremental" })
    expect(await kind()).toEqual(expect.arrayContaining(await table()))
    expect(await sync("--full")).toMatchObject({ added: 0, changed: 0 })
    expect(await kind()).toEqual(await table())
  })
})
