import * as Data from "effect/Data"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as Stream from "effect/Stream"
import { createHash, randomUUID } from "node:crypto"
import { CommitPipeline } from "../../services/CommitPipeline.js"
import { Database } from "../../services/Database.js"
import { Mapper, TooManyRowErrors } from "../../services/Mapper.js"
import { type Run, RunJournal } from "../../services/RunJournal.js"
import { Settings } from "../../services/Settings.js"
import { SourceReader } from "../../services/SourceReader.js"
import { Sources } from "../../services/Sources.js"
import type { SyncRequest } from "../../services/Synchronizer.js"
import { planMapping } from "../../src/mapping/plan.js"
import { type Domain, type Source, targetKind } from "../../src/schema/model.js"
import type { RunResult } from "../../src/sync/report.js"
import type { Skip } from "../../src/sync/rows.js"
import type { Tally } from "./Tally.js"

class EveryRowFailed extends Data.TaggedError("EveryRowFailed") {
  override get message(): string {
    return "Every row failed, so nothing was saved. Fix the file, or the Source's mapping."
  }
}

/** Reads, maps, stages and commits one whole input, and finishes the run if all of that goes well. */
export const runSnapshot = Effect.fnUntraced(function* (
  run: Run,
  domain: Domain,
  source: Source,
  request: SyncRequest,
  tally: Tally
) {
  const [reader, mapper, pipeline] = [yield* SourceReader, yield* Mapper, yield* CommitPipeline]
  const [database, sources, journal] = [yield* Database, yield* Sources, yield* RunJournal]
  const { max_row_errors } = (yield* Settings).scribe.sources
  const succeed = Effect.fnUntraced(function* (result: Partial<RunResult>) {
    if (!run.dryRun) yield* sources.markRead(run.source.id, result.merge !== "open")
    yield* journal.finish(run, { status: "succeeded", result: { ...tally.result(), ...result } })
    if (request.fence !== undefined) yield* request.fence
  }, database.transaction)

  const kind = targetKind(domain.model, source)
  const plan = planMapping(kind, source)
  const sensitive = plan.fields.some((field) => field.sensitive)
  const input = yield* reader.open({
    source: source.definition,
    domain: domain.name,
    name: source.name,
    columns: plan.columns,
    sensitive
  })
  const last = yield* sources.lastInput(run.source.id)
  tally.watch(input, last?.columns ?? [])

  // Unless it is needed at once, it is worked out while Postgres gathers the digests.
  const fingerprinting = yield* (input.fingerprint ?? Effect.sync(randomUUID)).pipe(
    Effect.map((content) =>
      createHash("sha256")
        .update(JSON.stringify([content, plan.fingerprint, source.definition]))
        .digest("hex")
    ),
    Effect.forkScoped
  )
  if (
    last !== null &&
    last.size === input.size &&
    !request.full &&
    (yield* Fiber.join(fingerprinting)) === last.fingerprint
  ) {
    return yield* succeed({ rows_read: last.rows })
  }

  const read = (skip: Skip | undefined) => {
    const batches = Stream.tap(input.rows(skip), ({ errors, progress, rows, skipped }) =>
      Effect.sync(() => {
        tally.rowsRead += rows.length + errors.length + skipped
        request.onProgress?.({ rows: tally.rowsRead, fraction: progress })
      })
    )
    return Stream.tap(mapper.map(plan, input, batches), ({ errors }) => Effect.sync(() => tally.addErrors(errors)))
  }
  const { commit, difference, errors, removalsWaiting } = yield* pipeline.stage(
    { run, domain, kind, source, plan, input },
    read
  )
  tally.addErrors(errors)
  if (tally.rowsFailed > max_row_errors) return yield* new TooManyRowErrors({ limit: max_row_errors })
  if (tally.rowsFailed > 0 && tally.rowsFailed === tally.rowsRead) return yield* new EveryRowFailed()

  const findings = {
    added: difference.added,
    changed: difference.changed,
    removed: difference.removed,
    removals_waiting: removalsWaiting
  }
  if (run.dryRun) return yield* succeed({ ...findings, ...(yield* commit) })
  const fingerprint = yield* Fiber.join(fingerprinting)
  yield* database.transaction(
    Effect.gen(function* () {
      const outcome = yield* commit
      const isAllOnMain = (outcome.merge === "merged" || outcome.merge === "none") && tally.rowsFailed === 0
      yield* sources.saveInput(run.source.id, {
        columns: input.columns,
        rows: tally.rowsRead,
        size: input.size ?? -1,
        fingerprint: isAllOnMain ? fingerprint : null
      })
      yield* succeed({ ...findings, ...outcome })
    })
  )
}, Effect.scoped)
