import { once } from "node:events"
import pg from "pg"
import { to as copyTo } from "pg-copy-streams"
import { copySplitter } from "../../src/sql/copyRows.js"
import { causesByCode, type Diagnosis } from "../../src/sql/failures.js"
import { POSTGRES, postgresColumnType, type PostgresType } from "../../src/sql/postgres.js"
import { messageOf } from "../../src/text/phrases.js"
import type { Reader } from "./Reader.js"
import { APPLICATION_NAME, type Connection, type Target, type Wires } from "./SqlDriver.js"
import { sqlReader } from "./sqlSource.js"

// All are local to the transaction, so that a pooler passes none on. The last two keep two reads in the same order.
const begin = (timeout: number): string => `
  BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;
  SET LOCAL statement_timeout = ${timeout}; SET LOCAL idle_in_transaction_session_timeout = 0;
  SET LOCAL client_encoding = 'UTF8'; SET LOCAL standard_conforming_strings = on; SET LOCAL bytea_output = 'hex';
  SET LOCAL TimeZone = 'UTC'; SET LOCAL DateStyle = 'ISO'; SET LOCAL IntervalStyle = 'iso_8601';
  SET LOCAL extra_float_digits = 3; SET LOCAL synchronize_seqscans = off; SET LOCAL max_parallel_workers_per_gather = 0`

const READABLE_COLUMNS = `
  SELECT attname AS name FROM pg_attribute
  WHERE attrelid = $1::regclass AND attnum > 0 AND NOT attisdropped AND has_column_privilege(attrelid, attnum, 'SELECT')
  ORDER BY attnum`

const TYPES = `
  SELECT base.typname AS name, base.typcategory AS category, own.typcategory = 'A' AS "isArray",
         scale(0::money::numeric) AS "moneyScale"
  FROM unnest($1::oid[]) WITH ORDINALITY AS wanted (id, place)
  JOIN pg_type own ON own.oid = wanted.id
  JOIN pg_type element ON element.oid = CASE own.typcategory WHEN 'A' THEN own.typelem ELSE own.oid END
  JOIN pg_type base ON base.oid = CASE element.typtype WHEN 'd' THEN element.typbasetype ELSE element.oid END
  ORDER BY place`

const PRIMARY_KEY = `
  SELECT attname AS name FROM pg_constraint JOIN pg_attribute ON attrelid = conrelid AND attnum = ANY (conkey)
  WHERE conrelid = $1::regclass AND contype = 'p' ORDER BY array_position(conkey, attnum)`

const CANCEL_REQUEST = 80877102

const newClient = ({ database, host, options, password, pem, port, tls = "off", user }: Target, wires: Wires) => {
  const identity = tls === "verify-ca" ? { checkServerIdentity: () => undefined } : {}
  // pg takes whatever is left out or empty from the PG* variables and ~/.pgpass, which are for Scribe's own database.
  const config = {
    host,
    port,
    user,
    database: database ?? user,
    password: () => password,
    ssl: tls !== "off" && { ...pem, ...identity, rejectUnauthorized: tls !== "no-verify" },
    sslnegotiation: "postgres" as const,
    client_encoding: "utf8",
    application_name: options.application_name || APPLICATION_NAME,
    stream: wires.newSocket
  }
  const client = new pg.Client(config).on("error", wires.onLost)
  const { connectionParameters } = client as unknown as { connectionParameters: object }
  Object.assign(connectionParameters, { options: options.options, replication: undefined })
  return client
}

/** Postgres does not notice a closed connection until it has a row to send. */
const cancel = async (client: pg.Client, { host, port }: Target, { newSocket }: Wires): Promise<unknown> => {
  const { processID, secretKey } = client as unknown as { processID: number; secretKey: number }
  const request = Buffer.alloc(16)
  for (const [index, word] of [16, CANCEL_REQUEST, processID, secretKey].entries())
    request.writeInt32BE(word, index * 4)
  const socket = newSocket().connect(host.startsWith("/") ? { path: `${host}/.s.PGSQL.${port}` } : { host, port })
  return once(socket.end(request), "finish")
}

const connect = async (target: Target, wires: Wires): Promise<Connection> => {
  const client = newClient(target, wires)
  await client.connect()
  await client.query(begin(target.settings.statement_timeout_ms))
  const names = async (statement: string, table: string) =>
    (await client.query<{ name: string }>(statement, [table])).rows.map(({ name }) => name)
  return {
    describe: async ({ select, table }) => {
      // A role may have been granted some columns only.
      const list = table && (await names(READABLE_COLUMNS, table.sql)).map(POSTGRES.quote).join(", ")
      // The extended protocol takes one statement, whatever the text holds.
      const probe = { text: `${select(list || "*")} LIMIT 0`, queryMode: "extended" }
      const { fields } = await client.query(probe)
      const types = await client.query<PostgresType>(TYPES, [fields.map(({ dataTypeID }) => dataTypeID)])
      return fields.map(({ dataTypeModifier, name }, index) => ({
        name,
        ...postgresColumnType(types.rows[index]!, dataTypeModifier)
      }))
    },
    primaryKey: (table) => names(PRIMARY_KEY, table.sql),
    rows: async function* (statement, finish, skip) {
      const split = copySplitter(finish, skip)
      const copy = client.query(copyTo(`COPY (${statement}) TO STDOUT (NULL '')`))
      // It reports an error without ending, and would throw at the next read.
      copy.on("error", (error) => copy.destroy(error))
      for await (const piece of copy) yield split(piece as Buffer)
    },
    close: (isBusy) => (isBusy ? cancel(client, target, wires) : client.end())
  }
}

/** By SQLSTATE, or by its class. */
const CAUSES = causesByCode({
  login: "28",
  database: "3D000",
  no_table: "42P01 3F000",
  denied: "42501",
  writes: "25006",
  timeout: "57014",
  busy: "08 40 53 55P03 57 58",
  invalid_sql: "42 0A"
})

const diagnose = (error: unknown): Diagnosis => {
  if (error instanceof pg.DatabaseError) {
    const { code = "", message } = error
    return { cause: CAUSES.get(code) ?? CAUSES.get(code.slice(0, 2)) ?? "refused", code, detail: message }
  }
  const message = messageOf(error)
  return { cause: message.includes("not support SSL") ? "no_tls" : message.startsWith("SASL") ? "login" : undefined }
}

export const open: Reader = sqlReader({
  section: "postgres",
  dialect: POSTGRES,
  url: { schemes: ["postgres", "postgresql"], port: 5432, options: ["application_name", "options"] },
  connect,
  diagnose
})
