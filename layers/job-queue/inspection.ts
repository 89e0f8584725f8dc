/** What an operator does with the queue. */
import type { SqlClient } from "@effect/sql/SqlClient"
import * as Effect from "effect/Effect"
import { type JobCounts, type JobQueue, type JobRecord, RetryRefused } from "../../services/JobQueue.js"
import { NotFound } from "../../src/schema/lookup.js"
import { CHANNEL } from "./heartbeats.js"

export const inspection = (sql: SqlClient): Pick<typeof JobQueue.Service, "list" | "retry" | "counts" | "prune"> => {
  const fields = sql.literal(`
    id, type, domain, status, attempts, payload, result, requested_by, schedule, worker, lorebase.iso(run_after) AS run_after,
    lorebase.iso(created_at) AS created_at, lorebase.iso(started_at) AS started_at, lorebase.iso(finished_at) AS finished_at`)
  const having = (values: Record<string, string | undefined>) =>
    sql.and(
      Object.entries(values).flatMap(([name, value]) => (value === undefined ? [] : sql`${sql(name)} = ${value}`))
    )
  return {
    list: ({ domain, isBrief = false, limit, status, type }) =>
      sql<JobRecord>`SELECT ${fields} FROM lorebase.jobs WHERE ${having({ domain, status, type })}
        AND NOT (${isBrief} AND type = 'webhook_delivery' AND status = 'succeeded') ORDER BY id DESC LIMIT ${limit}`,
    retry: Effect.fnUntraced(function* (id) {
      const [retried] = yield* sql<JobRecord>`
        WITH retried AS (
          UPDATE lorebase.jobs SET status = 'queued', attempts = 0, run_after = now(), finished_at = NULL
          WHERE id = ${id} AND status IN ('queued', 'failed', 'cancelled') RETURNING *, pg_notify(${CHANNEL}, '')
        )
        SELECT ${fields} FROM retried`
      if (retried !== undefined) return retried
      const [job] = yield* sql<Pick<JobRecord, "status">>`SELECT status FROM lorebase.jobs WHERE id = ${id}`
      return yield* job === undefined
        ? new NotFound({ message: `There is no job ${id}. See lorebase-scribe jobs list.` })
        : new RetryRefused({
            message: `Job ${id} ${job.status === "running" ? "is running" : "succeeded"}. Only one that failed, was cancelled or waits can be retried.`
          })
    }),
    counts: (domain) => {
      const count = (status: string) => sql`(SELECT count(*) FROM lorebase.jobs WHERE ${having({ domain, status })})`
      return Effect.map(
        sql<JobCounts>`SELECT ${count("queued")} AS queued, ${count("running")} AS running, ${count("failed")} AS failed`,
        ([counts]) => counts!
      )
    },
    prune: (domain, days, limit) =>
      Effect.map(
        sql`
          DELETE FROM lorebase.jobs WHERE id = ANY (ARRAY(
            SELECT id FROM lorebase.jobs
            WHERE finished_at < now() - ${days} * interval '1 day' AND status NOT IN ('queued', 'running')
              AND (domain = ${domain} OR (domain IN (SELECT name FROM lorebase.domains)) IS NOT TRUE)
            LIMIT ${limit} FOR UPDATE SKIP LOCKED
          )) RETURNING id`,
        (deleted) => deleted.length
      )
  }
}
