import type { SqlError } from "@effect/sql/SqlError"
import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { Option } from "effect/Option"
import type { Domain, DomainRef } from "../src/schema/model.js"
import type { Hold } from "../src/sync/holds.js"

/** A Source's request to merge into `main`. It has at most one open. Call each of these under the Domain's lock. */
export class Proposals extends Context.Tag("Proposals")<
  Proposals,
  {
    readonly openFor: (source: number) => Effect.Effect<Option<number>, SqlError>
    /** Opens the Source's Proposal, or gives the open one its new title and hold. */
    readonly submit: (
      domain: Domain,
      proposal: {
        readonly source: number
        readonly author: string
        readonly title: string
        readonly hold: Hold | undefined
      }
    ) => Effect.Effect<number, SqlError>
    readonly markMerged: (
      domain: DomainRef,
      proposal: number,
      actor: string,
      revision: number
    ) => Effect.Effect<void, SqlError>
    readonly close: (
      domain: DomainRef,
      proposal: number,
      actor: string,
      reason: string
    ) => Effect.Effect<void, SqlError>
  }
>() {}
