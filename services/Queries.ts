import type { SqlError } from "@effect/sql/SqlError"
import * as Context from "effect/Context"
import * as Data from "effect/Data"
import type * as Effect from "effect/Effect"
import type { Stream } from "effect/Stream"
import type { Value } from "../src/values/encodings.js"
import type { ValueType } from "../src/values/types.js"

export class NotAQuery extends Data.TaggedError("NotAQuery") {
  override get message(): string {
    return "sql is read-only, and runs one SELECT, WITH, TABLE, VALUES, SHOW or EXPLAIN. To change Records, change their Source."
  }
}

export interface ResultBatch {
  readonly columns: ReadonlyArray<{ readonly name: string; readonly type: ValueType }>
  readonly rows: ReadonlyArray<ReadonlyArray<Value>>
}

/** A person's own SQL. */
export class Queries extends Context.Tag("Queries")<
  Queries,
  {
    /** Runs one statement in a read-only transaction. `use` gets at least one batch. */
    readonly run: <A, E, R>(
      query: string,
      use: (batches: Stream<ResultBatch, SqlError>) => Effect.Effect<A, E, R>
    ) => Effect.Effect<A, E | NotAQuery | SqlError, R>
  }
>() {}
