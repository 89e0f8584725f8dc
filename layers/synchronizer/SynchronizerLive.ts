import * as Cause from "effect/Cause"
import type * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Layer from "effect/Layer"
import { Catalog } from "../../services/Catalog.js"
import { CommitPipeline } from "../../services/CommitPipeline.js"
import { Database, explainSqlError } from "../../services/Database.js"
import { Mapper } from "../../services/Mapper.js"
import { serviceFrom } from "../../services/operations.js"
import { type Ending, RunJournal } from "../../services/RunJournal.js"
import { Settings } from "../../services/Settings.js"
import { SourceReader } from "../../services/SourceReader.js"
import { Sources } from "../../services/Sources.js"
import { RunFailed, SourceBusy, sourceLock, Synchronizer, type SyncRequest } from "../../services/Synchronizer.js"
import { findSource } from "../../src/schema/lookup.js"
import { messageOf } from "../../src/text/phrases.js"
import { runSnapshot } from "./snapshotRun.js"
import { Tally } from "./Tally.js"

const NEEDS = [Catalog, CommitPipeline, Database, Mapper, RunJournal, Settings, SourceReader, Sources] as const
type Needs = Context.Tag.Identifier<(typeof NEEDS)[number]>

const sync = Effect.fn("scribe.source_sync")(function* (request: SyncRequest) {
  const journal = yield* RunJournal
  const catalog = yield* Catalog
  const domain = yield* catalog.domain(request.domain)
  const source = yield* findSource(domain, request.source)
  const id = yield* (yield* Sources).idOf(domain, source)
  if (!(yield* (yield* Database).tryLock(sourceLock(id)))) return yield* new SourceBusy({ source: source.name })

  const tally = new Tally((yield* Settings).scribe.sources.max_row_errors)
  const failure = (error: string): Ending => ({ status: "failed", error, result: tally.result() })
  const run = yield* Effect.acquireRelease(
    journal.start({
      domain,
      source: { id, name: source.name },
      dryRun: request.dryRun ?? false,
      requestedBy: request.requestedBy
    }),
    // A run that has finished stays as it is. One that cannot be marked is failed by the next.
    (run, exit) =>
      Exit.isFailure(exit)
        ? Effect.ignore(
            journal.finish(
              run,
              Cause.isInterruptedOnly(exit.cause)
                ? { status: "cancelled" }
                : failure(messageOf(Cause.squash(exit.cause)))
            )
          )
        : Effect.void
  )
  yield* runSnapshot(run, domain, source, request, tally).pipe(
    Effect.catchAll((error) =>
      journal.finish(run, failure(error._tag === "SqlError" ? explainSqlError(error) : error.message))
    ),
    // The journal has the last word: another run has failed this one, or its commit went through and only the answer was lost.
    Effect.catchTag("RunSuperseded", () => Effect.void)
  )
  const report = yield* journal.report(domain, run.id)
  return report.error === undefined ? report : yield* new RunFailed({ report, message: report.error })
}, Effect.scoped)

export const SynchronizerLive: Layer.Layer<Synchronizer, never, Needs> = Layer.effect(
  Synchronizer,
  serviceFrom(NEEDS, { sync })
)
