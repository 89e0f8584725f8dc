import type { SqlError } from "@effect/sql/SqlError"
import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { Stream } from "effect/Stream"
import type { RecordEvent, ValueChange } from "../src/history/timeline.js"
import type { NotFound } from "../src/schema/lookup.js"
import type { Attribute, Kind } from "../src/schema/model.js"
import type { Value } from "../src/values/encodings.js"
import type { Origin } from "./Revisions.js"

export interface KindQuery {
  readonly domain: string
  readonly kind: string
  /** A Revision's number or a time. The Kind is then read under the schema that it had. */
  readonly at?: string | undefined
}

export interface RecordQuery extends KindQuery {
  /** As a person types it. A key of several parts is a JSON array. */
  readonly key: string
}

/** In the order of the Kind's Attributes. */
export type RecordValues = ReadonlyArray<Value>

export interface Lineage {
  readonly revision: number
  readonly time: string
  readonly origin: Origin
  readonly actor: string
  readonly source: string | null
  readonly run: number | null
  readonly locator: string | null
}

export interface HistoryEntry {
  readonly lineage: Lineage
  readonly change: RecordEvent["change"]
  readonly changes: ReadonlyArray<ValueChange>
}

export interface Blame {
  readonly attribute: Attribute
  readonly value: Value
  /** Undefined for an Attribute that has never had a value. */
  readonly lineage: Lineage | undefined
}

type ReadError = NotFound | SqlError

/** Reads `main`, now or as it was. */
export class Records extends Context.Tag("Records")<
  Records,
  {
    /** Gives `use` the Records in key order, in batches, all from one moment. */
    readonly list: <A, E, R>(
      query: KindQuery & { readonly limit?: number | undefined },
      use: (kind: Kind, batches: Stream<ReadonlyArray<RecordValues>, SqlError>) => Effect.Effect<A, E, R>
    ) => Effect.Effect<A, E | ReadError, R>
    readonly get: (
      query: RecordQuery
    ) => Effect.Effect<{ readonly kind: Kind; readonly values: RecordValues }, ReadError>
    /** Oldest first. A removed Record has a history too. */
    readonly history: (query: RecordQuery) => Effect.Effect<ReadonlyArray<HistoryEntry>, ReadError>
    readonly blame: (query: RecordQuery) => Effect.Effect<ReadonlyArray<Blame>, ReadError>
  }
>() {}
