import * as Context from "effect/Context"
import * as Data from "effect/Data"
import type * as Effect from "effect/Effect"
import type { NotFound } from "../src/schema/lookup.js"
import type { LandingError } from "./CommitPipeline.js"
import type { ReadError, SourceInput } from "./SourceReader.js"

export class EditRefused extends Data.TaggedError("EditRefused")<{ readonly message: string }> {}

export interface Editor {
  readonly domain: string
  /** By default `main`. */
  readonly branch?: string | undefined
  readonly actor: string
  /** Does all the work, and then rolls it back. */
  readonly dryRun?: boolean
}

export interface RecordEdit extends Editor {
  readonly kind: string
  /** As a person types it. */
  readonly key: string
}

export interface Edited {
  /** Null for a dry run, and when nothing changed. */
  readonly revision: number | null
  readonly added: number
  readonly changed: number
  readonly removed: number
}

type Result<A = Edited, E = never> = Effect.Effect<A, E | EditRefused | NotFound | LandingError>

/** A person's changes. Each is one Revision, and outlives the syncs that follow. */
export class Corrections extends Context.Tag("Corrections")<
  Corrections,
  {
    /** Adds the Record if it is new. An empty text makes a value absent. */
    readonly set: (edit: RecordEdit, values: ReadonlyArray<readonly [name: string, text: string]>) => Result
    readonly delete: (edit: RecordEdit) => Result
    /** Shows the Sources' values again. Without names: all that a Source maps, and a deleted Record comes back. */
    readonly reset: (edit: RecordEdit, names: ReadonlyArray<string>) => Result
    readonly link: (
      edit: Editor & { readonly relation: string; readonly from: string; readonly to: string },
      action: "add" | "remove"
    ) => Result
    /** All rows or none. With a `_revision` column, only the cells that differ from that Revision are set. */
    readonly import: (edit: Editor & { readonly kind: string }, input: SourceInput) => Result<Edited, ReadError>
    /** Restores what a run changed, with its origins. `kept` counts the Records in which something later stays. */
    readonly revert: (edit: Omit<Editor, "branch">, run: number) => Result<Edited & { readonly kept: number }>
  }
>() {}
