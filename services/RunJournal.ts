import type { SqlError } from "@effect/sql/SqlError"
import * as Context from "effect/Context"
import * as Data from "effect/Data"
import type * as Effect from "effect/Effect"
import type { NotFound } from "../src/schema/lookup.js"
import type { DomainRef } from "../src/schema/model.js"
import type { ReportedRowError, RunReport, RunResult } from "../src/sync/report.js"

export class RunSuperseded extends Data.TaggedError("RunSuperseded")<{ readonly run: number }> {
  override get message(): string {
    return `Run ${this.run} no longer holds its Source, so nothing from it was saved. Sync again.`
  }
}

export interface Run {
  readonly id: number
  readonly domain: DomainRef
  readonly source: { readonly id: number; readonly name: string }
  readonly dryRun: boolean
  readonly requestedBy: string
}

export type Ending =
  | { readonly status: "succeeded"; readonly result: RunResult }
  | { readonly status: "failed"; readonly result: RunResult; readonly error: string }
  | { readonly status: "cancelled" }

export interface DeadLetter extends ReportedRowError {
  readonly id: number
  readonly run: number | null
  readonly reason: string
  readonly attempts: number
  readonly first_failed_at: string
  readonly last_failed_at: string
}

/** The runs of each Source, and the rows that they could not take. */
export class RunJournal extends Context.Tag("RunJournal")<
  RunJournal,
  {
    /** Call it while holding the Source's lock: a run that still says it is running has lost its owner, and is failed. */
    readonly start: (run: Omit<Run, "id">) => Effect.Effect<Run, SqlError>
    /** Records the result and its dead letters. Call it in the transaction that lands the run, so that the two cannot part. */
    readonly finish: (run: Run, ending: Ending) => Effect.Effect<void, RunSuperseded | SqlError>
    readonly report: (domain: DomainRef, run: number) => Effect.Effect<RunReport, NotFound | SqlError>
    /** Newest first. */
    readonly list: (
      domain: DomainRef,
      source: number | undefined,
      limit: number
    ) => Effect.Effect<ReadonlyArray<RunReport>, SqlError>
    /** Takes the quoted values out of the Source's stored row errors, once some of them have become sensitive. */
    readonly withholdValues: (source: number) => Effect.Effect<void, SqlError>
    readonly deadLetters: (source: number) => Effect.Effect<ReadonlyArray<DeadLetter>, SqlError>
  }
>() {}
