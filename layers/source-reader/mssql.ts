import { Request } from "tedious"
import { causesByCode, type Diagnosis } from "../../src/sql/failures.js"
import { MSSQL, mssqlColumnType, type MssqlField } from "../../src/sql/mssql.js"
import type { Table } from "../../src/sql/relation.js"
import { login, TlsNotOffered } from "./mssqlLogin.js"
import { rowSink } from "./pushedRows.js"
import type { Reader } from "./Reader.js"
import type { Connection, Target, Wires } from "./SqlDriver.js"
import { sqlReader } from "./sqlSource.js"

type Row = Array<{ readonly value: unknown; readonly metadata: { readonly colName: string } }>

const literal = (text: string): string => `N'${text.replaceAll("'", "''")}'`

const VERSIONING = `
  SELECT snapshot_isolation_state AS snapshots, is_read_committed_snapshot_on AS versioned
  FROM sys.databases WHERE name = DB_NAME()`

/** The function speaks of the current database's own tables, and on a replica not even of those. */
const lowestActiveVersion = (table: Table): string => `
  SELECT MIN_ACTIVE_ROWVERSION() AS lowest
  WHERE OBJECT_ID(${literal(table.sql)}, 'U') IS NOT NULL AND DATABASEPROPERTYEX(DB_NAME(), 'Updateability') = 'READ_WRITE'`

const primaryKey = ({ parts, sql }: Table): string => {
  const sys = parts.length === 3 ? `${MSSQL.quote(parts[0]!)}.sys` : "sys"
  return `
    SELECT c.name FROM ${sys}.indexes AS i
    JOIN ${sys}.index_columns AS k ON k.object_id = i.object_id AND k.index_id = i.index_id
    JOIN ${sys}.columns AS c ON c.object_id = k.object_id AND c.column_id = k.column_id
    WHERE i.object_id = OBJECT_ID(${literal(sql)}) AND i.is_primary_key = 1 AND k.key_ordinal > 0 ORDER BY k.key_ordinal`
}

/** Without row versions only locks give one state. Outside a transaction they end with the statement. */
const isolationFor = (database: { snapshots: number; versioned: boolean } | undefined): string => {
  if (database?.snapshots === 1) return "SNAPSHOT; IF @@TRANCOUNT = 0 BEGIN TRANSACTION"
  return database?.versioned ? "READ COMMITTED" : "SERIALIZABLE"
}

const connect = async (target: Target, wires: Wires): Promise<Connection> => {
  const connection = await login(target, wires)
  const query = <A>(sql: string) =>
    new Promise<Array<A>>((resolve, reject) => {
      const rows: Array<A> = []
      const request = new Request(sql, (error) => (error ? reject(error) : resolve(rows)))
      request.on("row", (row: Row) =>
        rows.push(Object.fromEntries(row.map(({ metadata, value }) => [metadata.colName, value])) as A)
      )
      connection.execSqlBatch(request)
    })
  const [database] = await query<{ snapshots: number; versioned: boolean }>(VERSIONING)
  return {
    describe: async ({ select, table }) => {
      const fields = await query<MssqlField & { name: string }>(
        `EXEC sys.sp_describe_first_result_set @tsql = ${literal(select("*"))}`
      )
      // Asked before the read begins, which therefore sees every version below it.
      const [active] =
        table && table.parts.length < 3 ? await query<{ lowest: Buffer }>(lowestActiveVersion(table)) : []
      const ceiling = active && `\\x${active.lowest.toString("hex")}`
      return fields.map((field) => ({ name: field.name, ...mssqlColumnType(field, ceiling) }))
    },
    primaryKey: async (table) => (await query<{ name: string }>(primaryKey(table))).map(({ name }) => name),
    rows: (statement, finish, skip) => {
      const sql = `SET TRANSACTION ISOLATION LEVEL ${isolationFor(database)}; ${statement}`
      const request = new Request(sql, (error) => sink.end(error))
      const sink = rowSink(request, target.settings.fetch_rows, finish, skip)
      request.on("row", (row: Row) => sink.add(row.map(({ value }) => value)))
      connection.execSqlBatch(request)
      return sink.batches
    },
    // The server ends the batch of a connection that has closed.
    close: () => Promise.resolve(connection.close())
  }
}

/** By the server's number for the error, or the driver's name for one of its own. */
const CAUSES = causesByCode({
  login: "18452 18456 18470 18486 18487 18488 40615",
  database: "916 4060",
  needs_tls: "EENCRYPT",
  no_table: "208",
  denied: "229 230",
  busy: "596 601 701 921 922 1204 1205 1222 3961 6005 10928 10929 40197 40501 40613 49918",
  invalid_sql: "102 105 156 174 195 205 207 209 1033 4104 4121 4145 8120 8155 8156"
})

const diagnose = (error: unknown): Diagnosis => {
  if (error instanceof TlsNotOffered) return { cause: "no_tls" }
  if (error instanceof AggregateError) return diagnose(error.errors[0])
  const { code = "", message, number } = error as { code?: string; message: string; number?: number }
  return number === undefined
    ? { cause: CAUSES.get(code) }
    : { cause: CAUSES.get(String(number)) ?? "refused", code: number, detail: message }
}

export const open: Reader = sqlReader({
  section: "mssql",
  dialect: MSSQL,
  url: {
    schemes: ["mssql", "sqlserver"],
    port: 1433,
    options: ["encrypt", "trustServerCertificate", "hostNameInCertificate", "applicationIntent"]
  },
  connect,
  diagnose
})
