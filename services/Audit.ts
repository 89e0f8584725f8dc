import type { SqlError } from "@effect/sql/SqlError"
import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { ChainBreak } from "../src/audit/chain.js"
import type { DomainRef } from "../src/schema/model.js"

export type AuditAction =
  "schema.apply" | "source.sync" | "revision.land" | "proposal.open" | "proposal.merge" | "proposal.close"

export interface Verification {
  readonly domain: string
  /** How many entries hold, from the first on. */
  readonly entries: number
  readonly broken: ChainBreak | null
}

/** One SHA-256 hash chain for each Domain. */
export class Audit extends Context.Tag("Audit")<
  Audit,
  {
    /** Call it in the transaction of what it records. `details` holds names, numbers and counts, never a value or a key. */
    readonly append: (
      domain: DomainRef,
      actor: string,
      action: AuditAction,
      details: object
    ) => Effect.Effect<void, SqlError>
    readonly verify: (domain: DomainRef) => Effect.Effect<Verification, SqlError>
  }
>() {}
