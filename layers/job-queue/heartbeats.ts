/** Which workers live, and what becomes of the jobs of those that do not. */
import type { SqlClient } from "@effect/sql/SqlClient"
import * as Effect from "effect/Effect"
import { hostname } from "node:os"
import type { Database } from "../../services/Database.js"
import type { JobQueue, JobRecord, WorkerRecord } from "../../services/JobQueue.js"
import type { SettingValues } from "../../src/settings/definition.js"
import { messageOf } from "../../src/text/phrases.js"
import { type Claim, claimKey } from "../../src/worker/jobs.js"

export const CHANNEL = "lorebase_jobs"

const WORKER_GONE = "Its worker stopped answering: it was killed, ran out of memory or lost the database."

// SKIP LOCKED, since the same worker may be writing these jobs' outcomes, in another order.
const HEARTBEAT = `
  WITH
    held AS (SELECT id, claims AS claim FROM lorebase.jobs JOIN unnest($1::bigint[], $2::integer[]) mine (id, claims) USING (id, claims) WHERE status = 'running'),
    beaten AS (
      UPDATE lorebase.jobs SET heartbeat_at = now()
      WHERE id = ANY (ARRAY(SELECT id FROM lorebase.jobs WHERE id IN (SELECT id FROM held) FOR NO KEY UPDATE SKIP LOCKED))
    ),
    seen AS (
      INSERT INTO lorebase.workers AS w (id, host, pid, slots, types) VALUES ($3, $4, $5, $6, $7)
      ON CONFLICT (id) DO UPDATE SET
        heartbeat_at = now(), resumed_at = CASE WHEN w.heartbeat_at < now() - $8 * interval '1 second' THEN now() ELSE w.resumed_at END
    )
  SELECT * FROM held`

export const heartbeatOperations = (
  sql: SqlClient,
  database: typeof Database.Service,
  { database: { dsn }, scribe: { worker }, store: { jobs } }: SettingValues
): Pick<typeof JobQueue.Service, "heartbeat" | "leave" | "evictStale" | "reclaimStale" | "workers"> => {
  const limit = sql`${jobs.stale_after_seconds} * interval '1 second'`
  // Nobody outlives the process that had the embedded database.
  const isFromBefore = sql.literal(dsn === undefined ? "heartbeat_at < pg_postmaster_start_time()" : "false")
  const isStale = sql`(${isFromBefore} OR heartbeat_at < now() - ${limit})`
  // After an outage everyone looks stale. So a worker that has missed a heartbeat itself gives the others time for theirs.
  const gap_s = jobs.stale_after_seconds / 2
  const hasBeenAway = sql`EXISTS (
    SELECT FROM lorebase.workers, LATERAL (SELECT now() - ${gap_s} * interval '1 second' AS since) gap
    WHERE id = ${database.process} AND (heartbeat_at < since OR resumed_at > since)
  )`
  const hasAttempts = sql`attempts < ${jobs.max_attempts}`
  return {
    heartbeat: (claims) =>
      Effect.map(
        database.urgentQuery<Claim>(HEARTBEAT, [
          claims.map(({ id }) => id),
          claims.map(({ claim }) => claim),
          database.process,
          hostname(),
          process.pid,
          worker.concurrency,
          worker.types,
          gap_s
        ]),
        (held) => held.map(claimKey)
      ),
    leave: Effect.asVoid(
      database.urgentQuery("WITH gone AS (DELETE FROM lorebase.workers WHERE id = $1) SELECT pg_notify($2, '')", [
        database.process,
        CHANNEL
      ])
    ),
    evictStale: Effect.gen(function* () {
      const stale = yield* sql<{
        id: string
      }>`SELECT id FROM lorebase.workers WHERE ${isStale} AND NOT ${hasBeenAway}`
      for (const { id } of stale) {
        yield* Effect.catchAll(database.disconnect(id), ({ cause }) =>
          Effect.logWarning(`A stale worker's sessions could not be ended: ${messageOf(cause)}.`, { evicted: id })
        )
        yield* sql`DELETE FROM lorebase.workers WHERE id = ${id} AND ${isStale}`
      }
      return stale.map(({ id }) => id)
    }),
    // A job is measured against its worker's own last heartbeat. So a worker takes no job from itself after a time in
    // which it could write none, as during an outage, or a long landing on the embedded database.
    reclaimStale: sql<Pick<JobRecord, "id" | "type" | "status">>`
      WITH reclaimed AS (
        UPDATE lorebase.jobs SET
          status = CASE WHEN ${hasAttempts} THEN 'queued' ELSE 'failed' END,
          finished_at = CASE WHEN NOT ${hasAttempts} THEN now() END,
          result = ${JSON.stringify({ error: WORKER_GONE })}
        WHERE id = ANY (ARRAY(
          SELECT id FROM lorebase.jobs j
          WHERE status = 'running' AND (${isFromBefore} AND worker <> ${database.process} OR coalesce(heartbeat_at, created_at) <
            coalesce((SELECT heartbeat_at FROM lorebase.workers WHERE id = j.worker), now()) - ${limit})
          FOR UPDATE SKIP LOCKED
        ))
        RETURNING id, type, status, pg_notify(${CHANNEL}, '')
      )
      SELECT id, type, status FROM reclaimed`,
    workers: sql<WorkerRecord>`
      SELECT id, host, pid, slots, types, lorebase.iso(started_at) AS started_at, lorebase.iso(heartbeat_at) AS heartbeat_at
      FROM lorebase.workers WHERE NOT ${isStale} ORDER BY started_at`
  }
}
