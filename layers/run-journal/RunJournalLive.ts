import { SqlClient } from "@effect/sql/SqlClient"
import type { Fragment } from "@effect/sql/Statement"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Audit } from "../../services/Audit.js"
import { Database } from "../../services/Database.js"
import { Outbox } from "../../services/Outbox.js"
import { type Ending, type Run, RunJournal, RunSuperseded } from "../../services/RunJournal.js"
import { Settings } from "../../services/Settings.js"
import { NotFound } from "../../src/schema/lookup.js"
import type { DomainRef } from "../../src/schema/model.js"
import { NOTHING_DONE, type RunReport, type RunResult } from "../../src/sync/report.js"
import { listDeadLetters, replaceDeadLetters, withholdValues } from "./deadLetters.js"

const OWNER_GONE = "Its process ended before the run did. Nothing from it was saved."

type RunRow = Omit<RunReport, keyof RunResult | "error"> & {
  readonly stats: RunResult | null
  readonly error: string | null
}

const reportOf = ({ duration_ms, error, stats, ...head }: RunRow): RunReport => ({
  ...head,
  ...NOTHING_DONE,
  ...stats,
  duration_ms,
  ...(error === null ? {} : { error })
})

export const RunJournalLive: Layer.Layer<RunJournal, never, SqlClient | Database | Settings | Audit | Outbox> =
  Layer.effect(
    RunJournal,
    Effect.gen(function* () {
      const sql = yield* SqlClient
      const database = yield* Database
      const audit = yield* Audit
      const outbox = yield* Outbox
      const { principal } = (yield* Settings).scribe.worker

      const start = Effect.fn("RunJournal.start")(function* (run: Omit<Run, "id">) {
        const orphans = yield* sql<{ id: number; dry_run: boolean }>`
        UPDATE lorebase.sync_runs SET state = 'failed', error_detail = ${OWNER_GONE}
        WHERE source_id = ${run.source.id} AND state = 'running' RETURNING id, dry_run`
        for (const { id } of orphans.filter(({ dry_run }) => !dry_run)) {
          yield* outbox.publish(run.domain, "run.failed", { source: run.source.name, run: id, error: OWNER_GONE })
        }
        const [started] = yield* sql<{ id: number }>`
        INSERT INTO lorebase.sync_runs (source_id, mode, trigger, state, dry_run, started_at, heartbeat_at)
        VALUES (${run.source.id}, 'full', 'manual', 'running', ${run.dryRun}, now(), now()) RETURNING id`
        return { ...run, id: started!.id }
      }, database.transaction)

      const finish = Effect.fn("RunJournal.finish")(function* (run: Run, ending: Ending) {
        const result = ending.status === "cancelled" ? NOTHING_DONE : ending.result
        const error = ending.status === "failed" ? ending.error : null
        const finished = yield* sql`
        UPDATE lorebase.sync_runs SET
          state = ${ending.status}, finished_at = clock_timestamp(), stats = ${JSON.stringify(result)}, error_detail = ${error},
          entities_done = ${result.rows_read}, error_count = ${result.rows_failed}
        WHERE id = ${run.id} AND state = 'running' -- a run that lost its Source must not commit
        RETURNING id`
        if (finished.length === 0) return yield* new RunSuperseded({ run: run.id })
        if (run.dryRun || ending.status === "cancelled") return
        // A run that failed before any row did says nothing about the rows that failed earlier.
        if (error === null || result.row_errors.length > 0) yield* replaceDeadLetters(sql, run, result.row_errors)
        const subject = { source: run.source.name, run: run.id }
        const { merge, proposal, revision, rows_failed, rows_read } = result
        const details = {
          ...subject,
          requested_by: run.requestedBy,
          status: ending.status,
          rows_read,
          rows_failed,
          merge,
          proposal,
          revision
        }
        yield* audit.append(run.domain, principal, "source.sync", details)
        if (error !== null) yield* outbox.publish(run.domain, "run.failed", { ...subject, error })
      }, database.transaction)

      const select = (domain: DomainRef, condition: Fragment, limit: number) =>
        Effect.map(
          sql<RunRow>`
          SELECT r.id AS run, s.name AS source, r.state AS status, dry_run, lorebase.iso(started_at) AS started_at, stats,
            (extract(epoch FROM finished_at - started_at) * 1000)::bigint AS duration_ms, error_detail AS error
          FROM lorebase.sync_runs r JOIN lorebase.sources s ON s.id = r.source_id
          WHERE s.domain_id = ${domain.id} AND ${condition} ORDER BY r.id DESC LIMIT ${limit}`,
          (rows) => rows.map(reportOf)
        )

      return {
        start,
        finish,
        report: (domain, run) =>
          Effect.flatMap(select(domain, sql`r.id = ${run}`, 1), ([report]) =>
            report === undefined
              ? new NotFound({
                  message: `The Domain ${domain.name} has no run ${run}. See lorebase-scribe runs list ${domain.name}.`
                })
              : Effect.succeed(report)
          ),
        list: (domain, source, limit) =>
          select(domain, source === undefined ? sql`true` : sql`s.id = ${source}`, limit),
        withholdValues: (source) => withholdValues(sql, source),
        deadLetters: (source) => listDeadLetters(sql, source)
      }
    })
  )
