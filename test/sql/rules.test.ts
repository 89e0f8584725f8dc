import * as fc from "effect/FastCheck"
import { expect, test } from "vitest"
import { addressOf } from "../../src/sql/address.js"
import { copySplitter } from "../../src/sql/copyRows.js"
import { shortestFloat32 } from "../../src/sql/floats.js"
import { MSSQL } from "../../src/sql/mssql.js"
import { MYSQL } from "../../src/sql/mysql.js"
import { POSTGRES } from "../../src/sql/postgres.js"
import { relationOf } from "../../src/sql/relation.js"

const statementOf = (source, dialect) => {
  const relation = relationOf(source, "erp.orders", dialect)
  return relation.message ?? relation.select("*")
}
const wrapped = (body) => `SELECT * FROM (${body}) AS lorebase_source`
const textOf = (...pieces) => fc.array(fc.constantFrom(...pieces)).map((parts) => parts.join(""))

test("whatever a string, a name or a comment holds, it ends nothing", () => {
  const awkward = textOf(..."'\"`[]();\\#$a ", "--", "/*", "*/")
  fc.assert(
    fc.property(awkward, (text) => {
      const doubled = text.replaceAll("'", "''")
      const escaped = text.replace(/['\\]/g, "\\$&")
      for (const [dialect, strings] of [
        [POSTGRES, `'${doubled}', E'${escaped}', $z$${text}$z$, a$b$`],
        [MYSQL, `'${escaped}', 1--1`],
        [MSSQL, `N'${doubled}' /* /* ; */ ) */`]
      ]) {
        const body = `SELECT ${strings} AS ${dialect.quote(text)}`
        expect(statementOf({ query: `${body} ; -- ${text}` }, dialect)).toBe(wrapped(body))
      }
    })
  )
})

test.each([
  [{ query: "SELECT 1; DROP TABLE t" }, "more than one statement"],
  [{ query: "SELECT 'a" }, "inside a quotation"],
  [{ query: "-- nothing" }, "holds no SQL"],
  [{ scope_filter: "a) OR (b" }, "closes a parenthesis"],
  [{ scope_filter: "(a" }, "leaves a parenthesis open"],
  [{ table: "orders; --" }, "not the name of a table"],
  [{ table: "a..b" }, "not the name of a table"],
  [{ table: "a.b.c.d" }, "not the name of a table"]
])("%j is refused", (source, words) => {
  for (const dialect of [POSTGRES, MYSQL, MSSQL]) expect(statementOf(source, dialect)).toContain(words)
})

test.each([
  ["SELECT a FROM t order by a", true],
  ["SELECT offset FROM t ORDER BY offset DESC", true],
  ["SELECT TOP 1 a FROM t UNION SELECT a FROM u ORDER BY a", true],
  ["SELECT (SELECT TOP 1 b FROM u ORDER BY b) AS b FROM t ORDER BY 1", true],
  ["SELECT TOP (5) a FROM t ORDER BY a", false],
  ["SELECT a FROM t ORDER BY a OFFSET (2) ROWS FETCH NEXT 1 ROW ONLY", false],
  ["SELECT RANK() OVER (ORDER BY a) AS [order], 'ORDER BY' AS b FROM t", false]
])("SQL Server's %s needs an OFFSET: %s", (query, needs) => {
  expect(statementOf({ query }, MSSQL)).toBe(wrapped(needs ? `${query} OFFSET 0 ROWS` : query))
})

test("SQL Server's common table expressions come first, and what follows them stays in the derived table", () => {
  const list = "WITH a (n) AS (SELECT 1), b AS (SELECT n FROM a)"
  for (const body of ["SELECT n FROM b", "DELETE FROM t SELECT 1"]) {
    expect(statementOf({ query: `;${list} ${body}` }, MSSQL)).toBe(`${list} ${wrapped(body)}`)
  }
})

const RULES = { schemes: ["mysql"], port: 3306, options: [] }

test("a URL's parts are decoded", () => {
  expect(addressOf("mysql://a%40b:p%2F%23@[::1]/d%20b?ssl-mode=VERIFY_IDENTITY", RULES)).toMatchObject({
    ...{ host: "::1", port: 3306, user: "a@b", password: "p/#", database: "d b", tls: "verify-full" }
  })
})

test.each([
  ["mysql://u:hunter2@h/d?useSSL=true", "unknown option useSSL"],
  ["mysql://u:hunter2@h/d?sslmode=requir", "unknown value"],
  ["mysql://u:hunter2@h/d?sslmode=require&ssl=false", "contradict"],
  ["mysql://u:hunter2@h/d?sslmode=disable&sslrootcert=a", "contradict"],
  ["mysql://u:hunter2@h/d?sslmode=require&ssl-mode=disable", "twice"],
  ["mysql://a@u:12?hunter2@h/d", "Percent-encode"],
  ["mysql://u:hunter2%@h/d", "Percent-encode"],
  ["postgres://u:hunter2@h/d", "not a URL such as mysql://"]
])("%s is refused without its password", (url, words) => {
  const { message } = addressOf(url, RULES)
  expect(message).toContain(words)
  expect(message).not.toContain("hunter2")
})

test("COPY's text gives the same rows wherever it is cut", () => {
  const escapes = { "\\": "\\\\", "\n": "\\n", "\t": "\\t", "\r": "\\r" }
  const rows = fc.array(fc.array(textOf(..."\\\n\t\rNné😀"), { minLength: 1 }))
  fc.assert(
    fc.property(rows, fc.integer({ min: 1, max: 40 }), (cells, size) => {
      const lines = cells.map((row) => row.map((cell) => cell.replace(/[\\\n\t\r]/g, (mark) => escapes[mark])))
      const bytes = Buffer.from(lines.map((line) => `${line.join("\t")}\n`).join(""))
      const split = copySplitter((texts) => texts)
      const found = []
      for (let at = 0; at < bytes.length; at += size) found.push(...split(bytes.subarray(at, at + size)).rows)
      expect(found.map((row) => row.cells)).toEqual(cells)
    })
  )
})

test("a single-precision number reads back from its decimal", () => {
  fc.assert(
    fc.property(fc.float({ noNaN: true }), (value) => Math.fround(Number(shortestFloat32(String(value)))) === value)
  )
})
