import mysql from "mysql2/promise"
import { beforeAll, expect, test } from "vitest"
import { startMariaDb } from "../../scripts/mariadb.js"
import { newCertificates } from "../support/certificates.js"
import { conforms } from "../support/conformance.js"
import * as behaviour from "../support/databaseBehaviour.js"
import { withMariaDb, withOpenssl } from "../support/needs.js"
import { failureOf, NOON, numberSince, offerTable, readUpstream } from "../support/upstreams.js"

/** A server with the database `erp`, and a session on it in UTC. */
const newServer = async (settings) => {
  const { dsn, stop } = await startMariaDb(settings)
  const admin = await mysql.createConnection({ uri: dsn, multipleStatements: true })
  const run = async (...statements) => (await admin.query(statements.join(";")))[0]
  await run("CREATE DATABASE erp CHARACTER SET utf8mb4", "USE erp", "SET time_zone = '+00:00'")
  await run(...behaviour.ORDERS_TABLE)
  return { admin, run, url: dsn.replace(/mysql$/, "erp"), stop: () => admin.end().then(stop) }
}

const stored = {
  flag: (value) => value === "true",
  moment: (value) => value.slice(0, -1),
  bytes: (value) => Buffer.from(value.slice(2), "hex")
}

withMariaDb("MySQL Sources, on MariaDB", () => {
  let server
  const url = () => server.url
  const run = (...statements) => server.run(...statements)
  beforeAll(async () => {
    server = await newServer({ default_time_zone: "+05:45" })
    await run(
      `CREATE VIEW bulk AS SELECT seq AS id, REPEAT('x', 2000) AS filler FROM seq_1_to_${behaviour.BULK_ROWS}`,
      // No read may depend on this.
      "SET GLOBAL sql_select_limit = 2"
    )
    return server.stop
  })

  conforms(async (_, rows) => {
    await run(`CREATE OR REPLACE TABLE items (id int PRIMARY KEY, big bigint, amount decimal(38,10), ratio double,
      flag boolean, day date, moment timestamp(6) NULL, wall datetime(6), words text, bytes varbinary(9))`)
    const values = rows.map((row) =>
      Object.entries(row).map(([name, value]) => (value === null ? null : (stored[name]?.(value) ?? value)))
    )
    await server.admin.query("INSERT INTO items VALUES ?", [values])
    return offerTable(url())
  })
  behaviour.streamsSafely(url)
  behaviour.evaluatesSql(url)
  behaviour.comparesWatermarks(url, run, [
    ["bigint unsigned", "9", "18446744073709551614", "18446744073709551615", numberSince("18446744073709551614")],
    ["bigint", "9007199254740992", "9007199254740993", "10000000000000000", numberSince("9007199254740993")],
    ["decimal(30,20)", "0.1", "0.10000000000000000001", "10", numberSince("0.10000000000000000001")],
    ["float", "0.6", "0.7", "10", numberSince("0.7")],
    ["date", "'2024-05-31'", "'2024-06-01'", "'0000-00-00'", NOON],
    ["datetime(6)", "'2024-06-01 12:00:00.000001'", "'2024-06-01 12:00:00.000002'", "'0000-00-00'", NOON],
    ["timestamp(6)", "'2024-06-01 10:00:00.000001'", "'2024-06-01 10:00:00.000002'", "'0000-00-00'", NOON]
  ])
  behaviour.readsOneState(url, run, "SLEEP(600) = 0", async () => {
    return (await run("SELECT id FROM information_schema.processlist WHERE state = 'User sleep'")).length
  })

  test("each type arrives exactly, with the type that holds it", async () => {
    const cases = [
      ["bigint unsigned", "18446744073709551615", "18446744073709551615", "decimal(20,0)"],
      ["int(5) zerofill", "42", "42", "integer"],
      ["decimal(5,2) unsigned", "1.5", "1.50", "decimal(5,2)"],
      ["decimal(5,0)", "-1", "-1", "decimal(5,0)"],
      ["tinyint(1)", "2", "2", "boolean"],
      ["bit(1)", "0", "false", "boolean"],
      ["bit(64)", "0xffffffffffffffff", "18446744073709551615", "decimal(20,0)"],
      ["float", "0.1", "0.1", "float"],
      ["float", "16777215", "16777215", "float"],
      ["double", "0.30000000000000004", "0.30000000000000004", "float"],
      ["date", "'0000-00-00'", "", "date"],
      ["timestamp NULL", "'0000-00-00'", "", "timestamp"],
      ["time(6)", "'-838:59:58.000001'", "-838:59:58.000001", "string"],
      ["year", "2024", "2024", "integer"],
      ["json", `'{"n": 9007199254740993.10}'`, '{"n": 9007199254740993.10}', "json"],
      ["varchar(3) CHARACTER SET latin1", "'€é'", "€é", "string"],
      ["varchar(3) COLLATE utf8mb4_bin", "'é'", "é", "string"],
      ["set('a','b')", "'b,a'", "a,b", "string"],
      ["point", "POINT(1, 2.5)", "POINT(1 2.5)", "string"]
    ]
    await run(
      `CREATE TABLE kinds (${cases.map(([type], index) => `c${index} ${type}`)})`,
      `INSERT INTO kinds VALUES (${cases.map(([, value]) => value)})`
    )
    const { rows, types } = await readUpstream(url(), { table: "erp.kinds" })
    expect(cases.map(([type, value], at) => [type, value, rows[0][`c${at}`], types[`c${at}`]])).toEqual(cases)
  })

  test("a query cannot write, and its question marks are its own", async () => {
    await run("CREATE SEQUENCE tickets")
    expect(await failureOf(url(), { query: "SELECT NEXTVAL(tickets) AS n" })).toMatch(/^SourceUnreadable.*only read/)
    expect((await readUpstream(url(), { query: "SELECT 'a\\'?' AS `:b` # c" })).rows).toEqual([{ ":b": "a'?" }])
  })

  test("a user who may read one column gets that one", async () => {
    await run("CREATE USER narrow@localhost IDENTIFIED BY 'p@ss'", "GRANT SELECT (code) ON orders TO narrow@localhost")
    const narrow = url().replace("root", "narrow:p%40ss")
    expect((await readUpstream(narrow, { table: "orders" })).columns).toEqual(["code"])
    expect(await failureOf(narrow, { table: "bulk" })).toMatch(/^SourceUnreadable(?!.*narrow).*Grant it SELECT/)
  })

  withOpenssl("on a server with TLS", () => {
    let certificates, secure
    beforeAll(async () => {
      certificates = newCertificates()
      const { ca, server: own } = certificates
      secure = await newServer({ ssl_ca: ca, ssl_cert: own.cert, ssl_key: own.key })
      return () => secure.stop().then(certificates.remove)
    })
    behaviour.checksCertificates(
      () => secure.url,
      url,
      () => certificates
    )

    test("a client's certificate is shown, and verify-ca takes any host name", async () => {
      const { ca, client } = certificates
      await secure.run("CREATE USER reader@localhost REQUIRE X509", "GRANT SELECT ON orders TO reader@localhost")
      const base = `${secure.url.replace("root@127.0.0.1", "reader@localhost")}?ssl-mode=VERIFY_CA&ssl-ca=${ca}`
      const withCertificate = `${base}&ssl-cert=${client.cert}&ssl-key=${client.key}`
      expect(await failureOf(base, { table: "orders" })).toMatch(/refused the login/)
      expect(await failureOf(withCertificate, { table: "orders" })).toBe("no failure")
    })
  })
})
