import pg from "pg"
import { onTestFinished, vi } from "vitest"
import { onServer } from "./databases.js"

/** A session that has run the statement, and keeps its transaction open. */
export const holding = async (dsn, statement) => {
  const client = new pg.Client(dsn).on("error", () => undefined)
  await client.connect()
  onTestFinished(() => client.end())
  await client.query(`BEGIN; ${statement}`)
  return client
}

export const waitingBackend = (dsn) =>
  vi.waitFor(
    async () => {
      const { rows } = await onServer(
        dsn,
        "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"
      )
      return rows[0].pid
    },
    { timeout: 30_000 }
  )
