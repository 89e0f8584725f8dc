import * as Context from "effect/Context"
import * as Data from "effect/Data"
import type * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"
import type { Stream } from "effect/Stream"
import type { Upstream } from "../src/schema/sourceDefinition.js"
import type { RowBatch, Skip } from "../src/sync/rows.js"
import type { Since } from "../src/sync/watermarks.js"
import type { ArrayType, ScalarType } from "../src/values/types.js"

/** The input as a whole cannot be used. Trying again does not help until someone changes it or the settings. */
export class SourceUnreadable extends Data.TaggedError("SourceUnreadable")<{ readonly message: string }> {}

export class SourceChanged extends Data.TaggedError("SourceChanged")<{ readonly input: string }> {
  override get message(): string {
    return `${this.input} changed while it was read. Sync again once it is complete.`
  }
}

/** The input could not be reached, or broke off. A later try may go well. */
export class SourceUnavailable extends Data.TaggedError("SourceUnavailable")<{ readonly message: string }> {}

export type ReadError = SourceUnreadable | SourceChanged | SourceUnavailable

export interface ReadRequest {
  readonly source: Upstream
  /** Whose Source it is: a connection may be allowed to some Domains only. */
  readonly domain?: string
  /** The Source's name. Its last part is the default `table`. */
  readonly name?: string
  /** Reading fails when one is missing. Without them, every column is read. */
  readonly columns?: ReadonlyArray<string>
  /** One of the columns that records without a header may all lack, as they do a tombstone until one is deleted. */
  readonly sparseColumn?: string | undefined
  /** Those of the columns that are wanted as JSON text too, from an input whose values are JSON. */
  readonly jsonColumns?: ReadonlyArray<string>
  /** Some of the input's values must stay out of messages. */
  readonly sensitive?: boolean
  /** A database or an API leaves out the rows before it. A file gives them all. */
  readonly since?: Since | undefined
  /** The rows may be only a few of the Source's, so records without a header may all lack a column. */
  readonly isPartial?: boolean
  /** The name of one of the Source's `parts`. By default the last. */
  readonly part?: string | undefined
}

/**
 * Every cell is text, and the empty text is an absent value. A typed value is spelled as `parserFor` reads it, with all
 * of its digits: times in ISO 8601, with an offset only where they have one; `true` and `false`; binary as `\x` and
 * hexadecimal digits; anything nested as JSON.
 */
export interface SourceInput {
  /** Starts the locator of each row. */
  readonly name: string
  /** All of the input's columns, as it spells them. Where records have no header, it grows as they are read. */
  readonly columns: ReadonlyArray<string>
  /** Where each requested column is among a row's cells, and among `columns`. */
  readonly positions: ReadonlyMap<string, number>
  /** Where the JSON text of each of `jsonColumns` is among a row's cells. */
  readonly jsonPositions?: ReadonlyMap<string, number>
  /** For each column whose type the input declares, the type that holds all of its values. */
  readonly types?: ReadonlyMap<string, ScalarType | ArrayType>
  /** The primary key that the input declares. It is looked up only when every column is read. */
  readonly key?: ReadonlyArray<string> | undefined
  /** After a partial read of records without a header: the requested columns that none of them had. */
  readonly absentColumns?: () => ReadonlyArray<string>
  /** As a cell: the lowest watermark that an open transaction may still commit. */
  readonly watermarkCeiling?: string | undefined
  /** Two rows' identities can be compared only under one layout. */
  readonly layout: string
  /** How the input was understood, for a person. */
  readonly description: string
  /** Of a file, in bytes. Inputs that differ in it need no fingerprint to be told apart. */
  readonly size?: number
  /** Of a file. Equal for two inputs only when they give the same rows. It costs much less than reading them. */
  readonly fingerprint?: Effect.Effect<string, ReadError>
  /** Can be run more than once. It ends without an error only when it gave all of one state of the input. */
  readonly rows: (skip?: Skip) => Stream<RowBatch, ReadError>
}

/** One of the files that a pattern matches. */
export interface Part {
  /** Without its folder. */
  readonly name: string
  /** Changes when the file is written again. */
  readonly stamp: string
  readonly isEmpty: boolean
}

/** Turns a Source into rows of text, within the operator's limits on what may be read. */
export class SourceReader extends Context.Tag("SourceReader")<
  SourceReader,
  {
    readonly open: (request: ReadRequest) => Effect.Effect<SourceInput, ReadError, Scope>
    /** The matches of a Source whose path is a pattern, in order, of which there is at least one. Otherwise undefined. */
    readonly parts: (request: ReadRequest) => Effect.Effect<ReadonlyArray<Part> | undefined, ReadError>
  }
>() {}
