import { readFileSync } from "node:fs"
import { beforeAll, expect, test } from "vitest"
import { newCertificates } from "../support/certificates.js"
import { checksCertificates } from "../support/databaseBehaviour.js"
import { BULK, ORDERS, readsSqlServer } from "../support/mssqlTables.js"
import { withOpenssl } from "../support/needs.js"
import { startTdsServer } from "../support/tdsServer.js"
import { failureOf, NOON, numberSince, readUpstream } from "../support/upstreams.js"

let server
const url = () => server.url
beforeAll(async () => (server = await startTdsServer({ orders: ORDERS, bulk: BULK })).stop)

const statementFor = async (source, request) => {
  await readUpstream(url(), source, request)
  return server.statements.at(-1)
}

readsSqlServer(url, (name, table) => (server.tables[name] = table))

const VERSION = { type: "binary", value: "\\x00000000000007d1" }

test.each([
  ["bigint", numberSince("9007199254740993"), "9007199254740993"],
  ["decimal(9,2)", numberSince("-1.25"), "-1.25"],
  ["date", NOON, "CAST('2024-06-01' AS date)"],
  ["datetime", NOON, "CAST('2024-06-01T12:00:00.000' AS datetime)"],
  ["datetime", { ...NOON, local: "1752-12-31T23:55:00.000000" }, "CAST('1753-01-01T00:00:00' AS datetime)"],
  ["datetime2(7)", NOON, "CAST('2024-06-01T12:00:00.000002' AS datetime2)"],
  ["datetimeoffset(3)", NOON, "CAST('2024-06-01T10:00:00.000002Z' AS datetimeoffset)"],
  ["timestamp", VERSION, "0x00000000000007d1"]
])("a watermark of type %s is written in that type", async (type, since, literal) => {
  server.tables.marks = { columns: { mark: type }, rows: [] }
  const statement = await statementFor({ table: "marks", watermark_column: "mark" }, { since })
  expect(statement.split(" FROM ")[1]).toBe(`[marks] WHERE ([mark] >= ${literal} OR [mark] IS NULL)`)
})

test("a rowversion's watermark has a ceiling, unless it may be another database's", async () => {
  server.tables.marks = { columns: { mark: "timestamp" }, rows: [{ mark: VERSION.value }] }
  const read = (source) => readUpstream(url(), { ...source, watermark_column: "mark" })
  expect(await read({ table: "marks" })).toMatchObject({
    rows: [{ mark: VERSION.value }],
    watermarkCeiling: "\\x00000000000007e4"
  })
  for (const source of [{ table: "other.dbo.marks" }, { query: "SELECT * FROM marks" }]) {
    expect(await read(source)).toHaveProperty("watermarkCeiling", undefined)
  }
})

test.each([
  [0, false, "SERIALIZABLE"],
  [0, true, "READ COMMITTED"],
  [1, false, "SNAPSHOT; IF @@TRANCOUNT = 0 BEGIN TRANSACTION"]
])("with snapshots %i and read committed snapshots %s, the level is %s", async (snapshots, versioned, level) => {
  Object.assign(server, { snapshots, versioned })
  const source = { query: "SELECT * FROM dbo.orders ORDER BY line;", scope_filter: "state <> 'archived'" }
  expect(await statementFor(source, { columns: ["line"] })).toBe(
    `SET TRANSACTION ISOLATION LEVEL ${level}; SELECT [line] FROM (SELECT * FROM dbo.orders ORDER BY line OFFSET 0 ROWS) AS lorebase_source WHERE (state <> 'archived')`
  )
  expect(server.statements.at(-2)).toMatch(/WHERE \(state <> ''archived''\)'$/)
})

test("an error after some rows fails the read, without the value in it", async () => {
  server.tables.broken = { columns: ORDERS.columns, rows: ORDERS.rows, failsWith: [245, "Cannot convert 'Ada'."] }
  expect(await failureOf(url(), { table: "broken" })).toMatch(/^SourceUnreadable(?!.*Ada).*error 245/)
})

test("a sql_variant is refused", async () => {
  server.tables.variants = { columns: { any: "sql_variant" }, rows: [] }
  expect(await failureOf(url(), { table: "variants" })).toMatch(/"any" is of type sql_variant. Cast it/)
})

test("encrypt=true sends no password to a server without TLS", async () => {
  const { logins } = server
  expect(await failureOf(`${url()}?encrypt=true`, { table: "orders" })).toMatch(/does not offer/)
  expect(server.logins).toBe(logins)
})

withOpenssl("SQL Server Sources with TLS", () => {
  let certificates, secure
  beforeAll(async () => {
    certificates = newCertificates()
    const { cert, key } = certificates.server
    secure = await startTdsServer({ orders: ORDERS }, { cert: readFileSync(cert), key: readFileSync(key) })
    return () => [secure.stop(), certificates.remove()]
  })
  checksCertificates(
    () => secure.url,
    url,
    () => certificates
  )

  test("TLS is checked where the URL says nothing, and SQL Server's own options are honoured", async () => {
    const outcome = (options) => failureOf(secure.url + options, { table: "orders" })
    expect(await outcome("")).toMatch(/not trusted/)
    expect(await outcome("?encrypt=false")).toMatch(/only connections with TLS/)
    expect(await outcome("?TrustServerCertificate=true")).toBe("no failure")
    expect(await outcome(`?sslrootcert=${certificates.ca}&hostNameInCertificate=db.example`)).toBe("no failure")
    expect(await outcome(`?sslrootcert=${certificates.ca}&hostNameInCertificate=x.example`)).toMatch(/another host/)
  })
})
