import type { SqlError } from "@effect/sql/SqlError"
import * as Context from "effect/Context"
import * as Data from "effect/Data"
import type * as Effect from "effect/Effect"
import type { NotFound } from "../src/schema/lookup.js"
import type { RunReport } from "../src/sync/report.js"
import type { Progress } from "../src/sync/rows.js"
import type { Fence } from "./JobQueue.js"
import type { Run } from "./RunJournal.js"

export class SourceBusy extends Data.TaggedError("SourceBusy")<{ readonly source: string }> {
  override get message(): string {
    return `A run of ${this.source} is under way already. Wait for it to end.`
  }
}

/** The run is in the journal as failed or cancelled, and changed nothing on `main`. */
export class RunFailed extends Data.TaggedError("RunFailed")<{
  readonly report: RunReport
  readonly message: string
  /** The same run may go well later, with nothing changed by a person. */
  readonly isPassing: boolean
}> {}

export interface SyncRequest {
  readonly domain: string
  readonly source: string
  readonly requestedBy: string
  readonly dryRun?: boolean
  /** Reads the input even when it is the one that last landed. */
  readonly full?: boolean
  readonly trigger?: Run["trigger"]
  /** For a run that a job makes. */
  readonly fence?: Fence
  readonly onProgress?: (progress: Progress) => void
}

/** One run of one Source, from reading to merging. Interrupting it leaves `main` as it was. */
export class Synchronizer extends Context.Tag("Synchronizer")<
  Synchronizer,
  { readonly sync: (request: SyncRequest) => Effect.Effect<RunReport, RunFailed | SourceBusy | NotFound | SqlError> }
>() {}
