/** The same suites on a real SQL Server. CI has none, so this is the one file that it may skip. */
import { randomBytes } from "node:crypto"
import { Socket } from "node:net"
import { beforeAll, describe } from "vitest"
import { addressOf } from "../../src/sql/address.js"
import { comparesWatermarks, evaluatesSql } from "../support/databaseBehaviour.js"
import { BULK, ORDERS, readsSqlServer } from "../support/mssqlTables.js"
import { NOON, numberSince } from "../support/upstreams.js"

const DSN = process.env.SCRIBE_TEST_MSSQL_DSN

const literal = (type, value) => {
  if (value === null) return "NULL"
  if (type.includes("binary")) return `0x${value.slice(2)}`
  // As bytes, since a statement's text cannot carry every character.
  return `CAST(0x${Buffer.from(value, "utf16le").toString("hex")} AS nvarchar(max))`
}

describe.skipIf(!DSN)("SQL Server Sources, on the server in SCRIBE_TEST_MSSQL_DSN", () => {
  const name = `scribe_test_${randomBytes(6).toString("hex")}`
  const url = () => Object.assign(new URL(DSN), { pathname: name }).href
  let send
  const run = async (...statements) => {
    for (const statement of statements) await send(statement)
  }
  const create = (table, { columns, key, rows }) => {
    const types = Object.entries(columns)
    const definitions = [
      ...types.map(([column, type]) => `[${column}] ${type}`),
      ...(key ? [`PRIMARY KEY (${key})`] : [])
    ]
    const tuples = rows.map((row) => `(${types.map(([column, type]) => literal(type, row[column]))})`)
    const inserts = []
    while (tuples.length > 0) inserts.push(`INSERT INTO [${table}] VALUES ${tuples.splice(0, 200)}`)
    return run(`DROP TABLE IF EXISTS [${table}]`, `CREATE TABLE [${table}] (${definitions})`, ...inserts)
  }
  beforeAll(async () => {
    const [{ Request }, { login }] = [await import("tedious"), await import("../../layers/source-reader/mssqlLogin.js")]
    const address = addressOf(DSN, { schemes: ["mssql"], port: 1433, options: ["encrypt", "trustServerCertificate"] })
    const wires = { newSocket: () => new Socket(), onLost: () => undefined }
    const admin = await login({ ...address, pem: {}, settings: { connect_timeout_s: 30 } }, wires)
    send = (sql) =>
      new Promise((resolve, reject) =>
        admin.execSqlBatch(new Request(sql, (error) => (error ? reject(error) : resolve())))
      )
    await run(`CREATE DATABASE ${name}`, `ALTER DATABASE ${name} SET ALLOW_SNAPSHOT_ISOLATION ON`, `USE ${name}`)
    await create("orders", ORDERS)
    await create("bulk", BULK)
    const alone = `ALTER DATABASE ${name} SET SINGLE_USER WITH ROLLBACK IMMEDIATE`
    return () => run("USE master", alone, `DROP DATABASE ${name}`).finally(() => admin.close())
  })

  readsSqlServer(url, create)
  evaluatesSql(url)
  comparesWatermarks(url, run, [
    ["bigint", "9007199254740992", "9007199254740993", "10000000000000000", numberSince("9007199254740993")],
    ["real", "0.6", "0.7", "10", numberSince("0.7")],
    ["date", "'2024-05-31'", "'2024-06-01'", "'2025-01-01'", NOON],
    ["datetime", "'2024-06-01T11:59:59.997'", "'2024-06-01T12:00:00'", "'20250101'", NOON],
    ["datetime2", "'2024-06-01T12:00:00.0000019'", "'2024-06-01T12:00:00.000002'", "'2025-01-01'", NOON],
    ["datetimeoffset", "'2024-06-01T15:00:00+05:00'", "'2024-06-01T05:00:00.000002-05:00'", "'2025-01-01'", NOON],
    ["binary(8)", "0x0000000000000009", "0x00000000000000ff", "0x01", { type: "binary", value: "\\x00000000000000ff" }]
  ])
})
