import type { SqlError } from "@effect/sql/SqlError"
import * as Context from "effect/Context"
import * as Data from "effect/Data"
import type * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"
import type { Stream } from "effect/Stream"
import type { MappingPlan } from "../src/mapping/plan.js"
import type { MappedBatch } from "../src/mapping/rows.js"
import type { Domain, Kind, Source } from "../src/schema/model.js"
import type { Difference, Hold } from "../src/sync/holds.js"
import type { RunReport } from "../src/sync/report.js"
import type { RowError, Skip } from "../src/sync/rows.js"
import type { RevisionDiscarded } from "./Revisions.js"
import type { Run } from "./RunJournal.js"

export class SchemaChanged extends Data.TaggedError("SchemaChanged")<{ readonly source: string }> {
  override get message(): string {
    return `The schema of ${this.source} or its Kind changed during the run, so nothing was saved. Sync again.`
  }
}

export interface Snapshot {
  readonly run: Run
  readonly domain: Domain
  readonly kind: Kind
  readonly source: Source
  readonly plan: MappingPlan
  readonly input: { readonly name: string; readonly layout: string }
}

export type Outcome = Pick<RunReport, "revision" | "proposal" | "merge">

/** A whole input, reduced to its difference from `main`. Readers see none of it yet. */
export interface Staged {
  readonly difference: Difference
  readonly hold: Hold | undefined
  /** Rows that fit by themselves, but repeat a key or a unique value. The list stops a little past `max_row_errors`. */
  readonly errors: ReadonlyArray<RowError>
  readonly removalsWaiting: number
  /**
   * Makes the difference the content of the Source's Proposal, and merges that unless the merge policy or the hold
   * says to wait. Call it first in a transaction.
   */
  readonly commit: Effect.Effect<Outcome, SchemaChanged | RevisionDiscarded | SqlError>
}

/** The one way in which a Kind's rows are written. */
export class CommitPipeline extends Context.Tag("CommitPipeline")<
  CommitPipeline,
  {
    /**
     * `read` is given the test for rows that are as the Source last wrote them, and leaves those out.
     * What is not committed when the scope closes is discarded.
     */
    readonly stage: <E>(
      snapshot: Snapshot,
      read: (skip: Skip | undefined) => Stream<MappedBatch, E>
    ) => Effect.Effect<Staged, E | RevisionDiscarded | SqlError, Scope>
  }
>() {}
