import pg from "pg"
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest"
import { startPostgres } from "../../scripts/postgres.js"
import { newCertificates } from "../support/certificates.js"
import { conforms } from "../support/conformance.js"
import * as behaviour from "../support/databaseBehaviour.js"
import { newDatabase, onServer } from "../support/databases.js"
import { withOpenssl, withServer } from "../support/needs.js"
import { failureOf, NOON, numberSince, offerTable, readUpstream } from "../support/upstreams.js"

withServer("Postgres Sources", () => {
  let database
  const url = () => database.dsn
  const run = (...statements) => onServer(url(), statements.join(";"))
  beforeAll(async () => {
    database = await newDatabase("server")
    await run(
      ...behaviour.ORDERS_TABLE,
      `CREATE VIEW bulk AS SELECT id, repeat('x', 2000) AS filler FROM generate_series(1, ${behaviour.BULK_ROWS}) id`
    )
    return database.drop
  })

  conforms(
    async (_, rows) => {
      await run(`DROP TABLE IF EXISTS items;
        CREATE TABLE items (id int PRIMARY KEY, big bigint, amount numeric(38,10), ratio float8, flag boolean,
          day date, moment timestamptz, wall timestamp, words text, bytes bytea)`)
      await onServer(url(), {
        text: "INSERT INTO items SELECT * FROM json_populate_recordset(NULL::items, $1)",
        values: [JSON.stringify(rows)]
      })
      return offerTable(url())
    },
    (_, value) => !value.includes("\0")
  )
  behaviour.streamsSafely(url)
  behaviour.evaluatesSql(url)
  behaviour.comparesWatermarks(url, run, [
    ["bigint", "9007199254740992", "9007199254740993", "10000000000000000", numberSince("9007199254740993")],
    ["smallint", "-3", "-2", "10", numberSince("-2.5")],
    ["numeric(30,20)", "0.1", "0.10000000000000000001", "10", numberSince("0.10000000000000000001")],
    ["real", "0.6", "0.7", "10", numberSince("0.7")],
    ["date", "'2024-05-31'", "'2024-06-01'", "'infinity'", NOON],
    ["timestamp", "'2024-06-01 12:00:00.000001'", "'2024-06-01 12:00:00.000002'", "'2025-01-01'", NOON],
    ["timestamptz", "'2024-06-01 15:00:00.000001+05'", "'2024-06-01 05:00:00.000002-05'", "'2025-01-01'", NOON]
  ])
  behaviour.readsOneState(url, run, "pg_sleep(600) IS NOT NULL", async () => {
    const sleeping = "SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'"
    return (await run(sleeping)).rowCount
  })

  test("each type arrives exactly, with the type that holds it", async () => {
    await run("CREATE TYPE pair AS (n numeric, t text)", "CREATE DOMAIN price AS numeric(5,2)")
    const cases = [
      ["0.1::real", "0.1", "float"],
      ["0.1::float8 + 0.2", "0.30000000000000004", "float"],
      ["1234567.89::money", "1234567.89", "decimal(19,2)"],
      ["1.5::price", "1.50", "decimal(5,2)"],
      ["1.50::numeric", "1.50", undefined],
      ["'infinity'::timestamptz", "infinity", "timestamp"],
      ["'0044-03-15 BC'::date", "0044-03-15 BC", "date"],
      ["'1880-01-01 00:00+01'::timestamptz", "1879-12-31T23:00:00Z", "timestamp"],
      ["make_interval(1, 2, 0, 3, 4, 0, 0.000001)", "P1Y2M3DT4H0.000001S", "duration"],
      ["make_interval(days => -1, secs => -0.5)", "-P1DT0.5S", "duration"],
      ["make_interval(months => 1, days => -1)", "P1M-1D", "duration"],
      [`'{"n": 9007199254740993.10, "t": "a\\nb"}'::jsonb`, '{"n": 9007199254740993.10, "t": "a\\nb"}', "json"],
      ["ARRAY[9223372036854775807, NULL]", "[9223372036854775807,null]", "array<integer>"],
      [`ARRAY['a,"b', 'NULL']`, '["a,\\"b","NULL"]', "array<string>"],
      ["ARRAY[1.5::price]", "[1.50]", "json"],
      ["ARRAY[make_interval(days => -1)]", '["-P1D"]', "array<duration>"],
      ["ROW(1.10, 'x')::pair", '{"n":1.10,"t":"x"}', "json"],
      ["'ab'::char(4)", "ab", "string"],
      ["E'\\\\N\\r\\b\\\\'", "\\N\r\b\\", "string"]
    ]
    const query = `SELECT ${cases.map(([expression], index) => `${expression} AS c${index}`)}`
    const { rows, types } = await readUpstream(url(), { query })
    expect(cases.map(([expression], index) => [expression, rows[0][`c${index}`], types[`c${index}`]])).toEqual(cases)
  })

  test("a query cannot write, and a failure while reading shows no value", async () => {
    await run("CREATE SEQUENCE tickets")
    expect(await failureOf(url(), { query: "SELECT nextval('tickets')" })).toMatch(/^SourceUnreadable.*only read/)
    for (const type of ["int", "regclass"]) {
      const failure = await failureOf(url(), { query: `SELECT state::text::${type} FROM orders` })
      expect(failure).toMatch(/^SourceUnreadable/)
      expect(failure).not.toContain("open")
    }
    const late = { query: "SELECT filler, 1 / (id - 9000) AS n FROM bulk" }
    expect(await failureOf(url(), late)).toMatch(/^SourceUnreadable.*22012/)
  })

  test.each(["TRUNCATE reloaded", "DROP TABLE reloaded; CREATE TABLE reloaded (id int)"])(
    "a table that is filled anew as the read begins does not look empty: %s",
    async (emptying) => {
      await run("DROP TABLE IF EXISTS reloaded", "CREATE TABLE reloaded AS SELECT 1 AS id")
      const loader = new pg.Client(url())
      await loader.connect()
      await loader.query(`BEGIN; ${emptying}; INSERT INTO reloaded VALUES (2)`)
      const reading = readUpstream(url(), { table: "reloaded" })
      const waiting = "SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"
      await vi.waitFor(async () => expect((await run(waiting)).rowCount).toBe(1), 20_000)
      await loader.query("COMMIT").finally(() => loader.end())
      expect((await reading).rows).toEqual([{ id: "2" }])
    }
  )

  test("odd names are quoted", async () => {
    await run('CREATE SCHEMA "Odd.s"', 'CREATE TABLE "Odd.s"."a""; b" AS SELECT 1 AS "x""y"')
    expect((await readUpstream(url(), { table: '"Odd.s"."a""; b"' })).rows).toEqual([{ 'x"y': "1" }])
  })

  test("the PG variables do not apply", async () => {
    onTestFinished(vi.unstubAllEnvs)
    const variables = { OPTIONS: "-c search_path=x", SSLMODE: "require", SSLNEGOTIATION: "direct", REPLICATION: "true" }
    for (const [name, value] of Object.entries(variables)) vi.stubEnv(`PG${name}`, value)
    expect(await failureOf(url(), { table: "orders" })).toBe("no failure")
  })

  withOpenssl("on a server with TLS and passwords", () => {
    let certificates, server, plain
    beforeAll(async () => {
      certificates = newCertificates()
      const { ca, server: own } = certificates
      server = await startPostgres({ ssl: "on", ssl_ca_file: ca, ssl_cert_file: own.cert, ssl_key_file: own.key })
      plain = await startPostgres()
      const reader = ["CREATE ROLE reader LOGIN PASSWORD 'p@ss/'", "GRANT SELECT (code) ON orders TO reader"]
      const rules = `DO $$ BEGIN EXECUTE format('COPY (VALUES (%L), (%L)) TO %L',
        'hostssl all reader all scram-sha-256 clientcert=verify-full', 'host all postgres all trust',
        current_setting('hba_file')); END $$`
      await onServer(server.dsn, [...behaviour.ORDERS_TABLE, ...reader, rules].join(";"))
      server.crash()
      server.start()
    })
    afterAll(() => [server.stop(), plain.stop(), certificates.remove()])
    behaviour.checksCertificates(
      () => server.dsn,
      () => plain.dsn,
      () => certificates
    )

    test("a role with a certificate and one column logs in by its URL's password, and never by PGPASSWORD", async () => {
      const { ca, client } = certificates
      const as = (user) =>
        `${server.dsn.replace("postgres@127.0.0.1", `${user}@localhost`)}?sslmode=verify-ca&sslrootcert=${ca}&sslcert=${client.cert}&sslkey=${client.key}`
      expect((await readUpstream(as("reader:p%40ss%2F"), { table: "orders" })).columns).toEqual(["code"])
      onTestFinished(vi.unstubAllEnvs)
      vi.stubEnv("PGPASSWORD", "p@ss/")
      expect(await failureOf(as("reader"), { table: "orders" })).toMatch(/refused the login/)
    })
  })
})
