import mysql, { type FieldPacket, type RowDataPacket } from "mysql2"
import { once } from "node:events"
import { causesByCode, type Diagnosis } from "../../src/sql/failures.js"
import { MYSQL, mysqlColumnType } from "../../src/sql/mysql.js"
import { rowSink } from "./pushedRows.js"
import type { Reader } from "./Reader.js"
import { APPLICATION_NAME, type Connection, type Target, type Wires } from "./SqlDriver.js"
import { sqlReader } from "./sqlSource.js"

const UNSIGNED_FLAG = 32
const YEAR_IN_SECONDS = 31_536_000

const WHO = "SELECT VERSION() AS version, CONNECTION_ID() AS id, CONCAT(@@hostname, ':', @@port) AS server"

// The server's own settings could end a read early without an error, or hang up on a sync that is slow to take rows.
const sessionSettings = (isMariaDb: boolean, timeout: number): string => `
  SET NAMES utf8mb4, SESSION time_zone = '+00:00', sql_select_limit = 18446744073709551615,
    sql_mode = REPLACE(@@sql_mode, 'PAD_CHAR_TO_FULL_LENGTH', ''),
    net_write_timeout = ${YEAR_IN_SECONDS},
    ${isMariaDb ? `max_statement_time = ${timeout / 1000}` : `max_execution_time = ${timeout}`}`

const PRIMARY_KEY = `
  SELECT column_name AS name FROM information_schema.key_column_usage
  WHERE table_schema = COALESCE(?, DATABASE()) AND table_name = ? AND constraint_name = 'PRIMARY'
  ORDER BY ordinal_position`

const login = async ({ database, host, password, pem, port, tls = "off", user }: Target, wires: Wires) => {
  // mysql2 gives Node no host when that is an address, and Node then checks the certificate against the socket's.
  const stream = Object.assign(wires.newSocket().connect(port, host), { _host: host })
  const ssl = { ...pem, rejectUnauthorized: tls !== "no-verify", verifyIdentity: tls === "verify-full" }
  const connection = mysql.createConnection({
    ...{ database, host, password, port, stream, user },
    ssl: tls === "off" ? undefined : ssl,
    // MySQL's default login needs the server's key when there is no TLS, and nothing then proves who the server is anyway.
    allowPublicKeyRetrieval: true,
    connectTimeout: 0,
    connectAttributes: { program_name: APPLICATION_NAME },
    flags: ["-LOCAL_FILES", "-IGNORE_SPACE"],
    supportBigNumbers: true,
    bigNumberStrings: true,
    dateStrings: true,
    jsonStrings: true
  })
  await once(connection.on("error", wires.onLost), "connect")
  const query = (sql: string, values?: Array<unknown>) => connection.promise().query<Array<RowDataPacket>>(sql, values)
  const who = (await query(WHO))[0][0] as { version: string; id: string; server: string }
  return { connection, query, who }
}

const columnOf = ({ columnLength, columnType, decimals, extendedFormat, flags, name }: FieldPacket) => ({
  name,
  ...mysqlColumnType({
    type: extendedFormat === "json" ? "JSON" : (mysql.Types as unknown as Record<number, string>)[columnType!]!,
    length: columnLength!,
    decimals,
    isUnsigned: ((flags as number) & UNSIGNED_FLAG) !== 0
  })
})

const connect = async (target: Target, wires: Wires): Promise<Connection> => {
  const { fetch_rows, statement_timeout_ms } = target.settings
  const { connection, query, who } = await login(target, wires)
  await query(sessionSettings(who.version.includes("MariaDB"), statement_timeout_ms))
  await query("SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
  await query("START TRANSACTION")
  return {
    describe: async ({ select, table }) => {
      // Unlike *, this has the invisible columns, and leaves out those that the user may not read.
      const shown = table && (await query(`SHOW COLUMNS FROM ${table.sql}`))[0]
      const list = shown?.map(({ Field }) => MYSQL.quote(Field as string)).join(", ")
      return (await query(`${select(list ?? "*")} LIMIT 0`))[1].map(columnOf)
    },
    primaryKey: async ({ parts }) =>
      (await query(PRIMARY_KEY, [parts.at(-2) ?? null, parts.at(-1)]))[0].map(({ name }) => name as string),
    rows: (sql, finish, skip) => {
      const { add, batches, end } = rowSink(connection, fetch_rows, finish, skip)
      connection.query({ sql, rowsAsArray: true }).on("result", add).on("error", end).on("end", end)
      return batches
    },
    close: async (isBusy) => {
      if (!isBusy) return connection.promise().end()
      // Behind a load balancer, the number could be that of someone else's session on another server.
      const other = await login(target, wires)
      if (other.who.server === who.server) await other.query(`KILL ${who.id}`)
      return other.connection.promise().end()
    }
  }
}

/** By the server's number for the error, or the driver's name for one of its own. */
const CAUSES = causesByCode({
  login: "1045 1130 1251 1698 1820 1862 3118 4151",
  database: "1044 1046 1049",
  needs_tls: "3159",
  no_tls: "HANDSHAKE_NO_SSL_SUPPORT",
  no_table: "1146",
  denied: "1142 1143 1227 1356 1370",
  writes: "1792",
  timeout: "1317 1969 3024",
  busy: "1040 1041 1047 1053 1129 1159 1161 1203 1205 1213 1226 1412 1927 4031",
  invalid_sql: "1052 1054 1055 1060 1064 1111 1140 1222 1235 1241 1248 1267 1582 1583"
})

const diagnose = (error: unknown): Diagnosis => {
  const { code = "", errno, sqlMessage } = error as { code?: string; errno?: number; sqlMessage?: string }
  return sqlMessage === undefined
    ? { cause: CAUSES.get(code) }
    : { cause: CAUSES.get(String(errno)) ?? "refused", code: `${errno}, ${code}`, detail: sqlMessage }
}

export const open: Reader = sqlReader({
  section: "mysql",
  dialect: MYSQL,
  url: { schemes: ["mysql", "mariadb"], port: 3306, options: [] },
  connect,
  diagnose
})
