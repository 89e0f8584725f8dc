import pg from "pg"
import { to as copyTo } from "pg-copy-streams"
import { copySplitter } from "../../src/sql/copyRows.js"
import { causesByCode, type Diagnosis } from "../../src/sql/failures.js"
import { POSTGRES, postgresColumnType, type PostgresType } from "../../src/sql/postgres.js"
import { messageOf } from "../../src/text/phrases.js"
import { cancel, newClient } from "./postgresLogin.js"
import type { Reader } from "./Reader.js"
import type { Connection, Target, Wires } from "./SqlDriver.js"
import { sqlReader } from "./sqlSource.js"

// All are local to the transaction, so that a pooler passes none on.
const begin = (timeout: number): string => `
  BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;
  SET LOCAL statement_timeout = ${timeout}; SET LOCAL idle_in_transaction_session_timeout = 0;
  SET LOCAL client_encoding = 'UTF8'; SET LOCAL standard_conforming_strings = on; SET LOCAL bytea_output = 'hex';
  SET LOCAL TimeZone = 'UTC'; SET LOCAL DateStyle = 'ISO'; SET LOCAL IntervalStyle = 'iso_8601';
  SET LOCAL extra_float_digits = 3; SET LOCAL synchronize_seqscans = off`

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

/** A table that was truncated or replaced between the snapshot and our lock on it would look empty. */
const REPLACED_TABLES = `
  SELECT FROM pg_locks LEFT JOIN pg_class seen ON seen.oid = relation
  WHERE pid = pg_backend_pid() AND locktype = 'relation'
    AND (seen.oid IS NULL OR seen.relfilenode NOT IN (0, pg_relation_filenode(relation)))`

const connect = async (target: Target, wires: Wires): Promise<Connection> => {
  const client = newClient(target, wires)
  await client.connect()
  const start = begin(target.settings.statement_timeout_ms)
  await client.query(start)
  const names = async (statement: string, table: string) =>
    (await client.query<{ name: string }>(statement, [table])).rows.map(({ name }) => name)
  const connection: Connection = {
    describe: async (relation) => {
      const { select, table } = relation
      // A role may have been granted some columns only.
      const list = table && (await names(READABLE_COLUMNS, table.sql)).map(POSTGRES.quote).join(", ")
      // The extended protocol takes one statement, whatever the text holds.
      const probe = { text: `${select(list || "*")} LIMIT 0`, queryMode: "extended" }
      const { fields } = await client.query(probe)
      if ((await client.query(REPLACED_TABLES)).rowCount !== 0) {
        await client.query(`ROLLBACK; ${start}`)
        return connection.describe(relation)
      }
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
  return connection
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
