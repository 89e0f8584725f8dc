import type { SqlError } from "@effect/sql/SqlError"
import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { DomainRef } from "../src/schema/model.js"

export type EventType = "revision.landed" | "proposal.opened" | "proposal.blocked" | "proposal.merged" | "run.failed"

export class Outbox extends Context.Tag("Outbox")<
  Outbox,
  {
    /** Call it in the transaction of what it announces, so that neither exists without the other. */
    readonly publish: (domain: DomainRef, type: EventType, payload: object) => Effect.Effect<void, SqlError>
  }
>() {}
