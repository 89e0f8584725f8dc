import * as Context from "effect/Context"
import * as Data from "effect/Data"
import type * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"
import type { Stream } from "effect/Stream"
import type { FileFormat, SourceDefinition } from "../src/schema/sourceDefinition.js"
import type { RowBatch, Skip } from "../src/sync/rows.js"

/** The input as a whole cannot be used. Trying again does not help until someone changes it or the settings. */
export class SourceUnreadable extends Data.TaggedError("SourceUnreadable")<{ readonly message: string }> {}

export class SourceChanged extends Data.TaggedError("SourceChanged")<{ readonly input: string }> {
  override get message(): string {
    return `${this.input} changed while it was read. Sync again once it is complete.`
  }
}

export type ReadError = SourceUnreadable | SourceChanged

export interface ReadRequest {
  readonly source: FileFormat & Pick<SourceDefinition, "type" | "path" | "connection">
  /** Opening fails when one is missing. Without them, every column is read. */
  readonly columns?: ReadonlyArray<string>
  /** Some of the input's values must stay out of messages. */
  readonly sensitive?: boolean
}

export interface SourceInput {
  /** Starts the locator of each row. */
  readonly name: string
  /** All of the input's columns, as it spells them. */
  readonly columns: ReadonlyArray<string>
  /** Where each requested column is among a row's cells. */
  readonly positions: ReadonlyMap<string, number>
  /** Two rows' identities can be compared only under one layout. */
  readonly layout: string
  /** How the input was understood, for a person. */
  readonly description: string
  /** In bytes. Inputs that differ in it need no fingerprint to be told apart. */
  readonly size: number
  /** Equal for two inputs only when they give the same rows. It costs much less than reading them. */
  readonly fingerprint: Effect.Effect<string, ReadError>
  /** Can be run more than once. It ends without an error only when it gave all of one state of the input. */
  readonly rows: (skip?: Skip) => Stream<RowBatch, ReadError>
}

/** Turns a Source into rows of text, within the operator's limits on what may be read. */
export class SourceReader extends Context.Tag("SourceReader")<
  SourceReader,
  { readonly open: (request: ReadRequest) => Effect.Effect<SourceInput, ReadError, Scope> }
>() {}
