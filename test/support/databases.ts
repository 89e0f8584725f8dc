import { randomBytes } from "node:crypto"
import { cpSync, mkdtempSync } from "node:fs"
import { join } from "node:path"
import pg from "pg"
import { inject } from "vitest"

export const newFolder = () => mkdtempSync(join(inject("scratch"), "folder-"))

export const onServer = async (dsn, statement) => {
  const client = new pg.Client(dsn)
  await client.connect()
  return client.query(statement).finally(() => client.end())
}

/** A database of its own, as the variables that point Scribe at it. */
export const newDatabase = async (engine = inject("engine") ?? "embedded") => {
  if (engine === "embedded") {
    const folder = newFolder()
    cpSync(join(inject("scratch"), ".lorebase"), folder, { recursive: true })
    return { environment: { LOREBASE__DATABASE__DIR: folder }, drop: async () => undefined }
  }
  const name = `scribe_test_${randomBytes(6).toString("hex")}`
  const admin = process.env.SCRIBE_TEST_DSN
  await onServer(admin, `CREATE DATABASE ${name} TEMPLATE template0 ENCODING 'UTF8'`)
  // No result may depend on these.
  for (const setting of [
    "DateStyle = 'German'",
    "TimeZone = 'Pacific/Chatham'",
    "IntervalStyle = 'sql_standard'",
    "extra_float_digits = -3"
  ]) {
    await onServer(admin, `ALTER DATABASE ${name} SET ${setting}`)
  }
  const dsn = Object.assign(new URL(admin), { pathname: name }).href
  return {
    dsn,
    environment: { LOREBASE__DATABASE__DSN: dsn },
    drop: () => onServer(admin, `DROP DATABASE ${name} WITH (FORCE)`)
  }
}
