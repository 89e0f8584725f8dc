import type { SqlError } from "@effect/sql/SqlError"
import * as Context from "effect/Context"
import * as Data from "effect/Data"
import type * as Effect from "effect/Effect"

export class FormatMismatch extends Data.TaggedError("FormatMismatch")<{ readonly message: string }> {}

export interface Migrated {
  readonly version: number
  readonly applied: ReadonlyArray<string>
}

/** Brings Scribe's own tables to this release's format. Both calls refuse a database from a newer release. */
export class Migrator extends Context.Tag("Migrator")<
  Migrator,
  {
    readonly migrate: Effect.Effect<Migrated, FormatMismatch | SqlError>
    /** Migrates an empty or embedded database. A server in use is refused, since older workers may share it. */
    readonly prepare: Effect.Effect<void, FormatMismatch | SqlError>
  }
>() {}
