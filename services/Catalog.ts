import type { SqlError } from "@effect/sql/SqlError"
import * as Context from "effect/Context"
import * as Data from "effect/Data"
import type * as Effect from "effect/Effect"
import type { CheckedSchema } from "../src/schema/check.js"
import type { NotFound } from "../src/schema/lookup.js"
import type { Domain, DomainRef, Model } from "../src/schema/model.js"
import type { Step } from "../src/schema/plan.js"

export class SchemaRefused extends Data.TaggedError("SchemaRefused")<{ readonly reasons: ReadonlyArray<string> }> {
  override get message(): string {
    return [...this.reasons, "The schema was not changed."].join("\n")
  }
}

export interface ApplyOptions {
  readonly actor: string
  /** Does all the work, so that every refusal shows, and then rolls it back. */
  readonly dryRun: boolean
  readonly allowDataLoss: boolean
}

export interface Applied {
  readonly steps: ReadonlyArray<Step>
  /** A sentence for each place where values leave `main`. History keeps them. */
  readonly losses: ReadonlyArray<string>
  /** Null for a dry run, and when nothing changed. */
  readonly revision: number | null
}

export interface SchemaVersion {
  readonly rev: number
  readonly landing: number
  readonly model: Model
}

/** The Domains, the versions of their schemas, and the shape of their tables and views. */
export class Catalog extends Context.Tag("Catalog")<
  Catalog,
  {
    readonly domains: Effect.Effect<ReadonlyArray<DomainRef>, SqlError>
    /** Every Domain, with its current schema. */
    readonly current: Effect.Effect<ReadonlyArray<Domain>, SqlError>
    /** With its current schema. */
    readonly domain: (name: string) => Effect.Effect<Domain, NotFound | SqlError>
    /** As `domain`, once the Domain's lock is taken. Call it first in a transaction. */
    readonly locked: (name: string) => Effect.Effect<Domain, NotFound | SqlError>
    /** The schema file as it was last applied. */
    readonly document: (domain: DomainRef) => Effect.Effect<string, SqlError>
    /** Oldest first. */
    readonly versions: (domain: DomainRef) => Effect.Effect<ReadonlyArray<SchemaVersion>, SqlError>
    /** Creates the Domain if it is new. All of the change lands as one Revision, or none of it. */
    readonly apply: (schema: CheckedSchema, options: ApplyOptions) => Effect.Effect<Applied, SchemaRefused | SqlError>
  }
>() {}
