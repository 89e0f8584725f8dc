import type { SqlError } from "@effect/sql/SqlError"
import * as Context from "effect/Context"
import * as Data from "effect/Data"
import type * as Effect from "effect/Effect"
import type { NotFound } from "../src/schema/lookup.js"
import type { Branch, Domain, DomainRef } from "../src/schema/model.js"

export class BranchRefused extends Data.TaggedError("BranchRefused")<{ readonly message: string }> {}

/** How far a branch's base has been copied: the Kinds before this one, and this one's keys up to `after`. */
export interface CopyCursor {
  readonly kind: number
  readonly shape: string
  readonly after: string | null
}

/** The names and bases of branches. Their rows are CommitPipeline's. */
export class Branches extends Context.Tag("Branches")<
  Branches,
  {
    readonly createMain: (domain: DomainRef) => Effect.Effect<number, SqlError>
    /** An overlay on `main` as it is now. It copies nothing. */
    readonly create: (domain: Domain, name: string, actor: string) => Effect.Effect<Branch, BranchRefused | SqlError>
    /** `main`, people's branches, and that of each Source with an open Proposal. */
    readonly list: (domain: Domain) => Effect.Effect<ReadonlyArray<Branch>, SqlError>
    /** Without a name, `main`. */
    readonly find: (domain: Domain, name: string | undefined) => Effect.Effect<Branch, NotFound | SqlError>
    /** It is an overlay again, since its copy was of another base. */
    readonly rebase: (branch: Branch, landing: number) => Effect.Effect<void, SqlError>
    readonly markDeleted: (domain: DomainRef, branch: Branch, actor: string) => Effect.Effect<void, SqlError>
    /** The ids of the deleted branches that may still have rows. Without a name, of all. */
    readonly unpurged: (domain: DomainRef, name: string | undefined) => Effect.Effect<ReadonlyArray<number>, SqlError>
    readonly markPurged: (branch: number) => Effect.Effect<void, SqlError>
    readonly markCopying: (branch: Branch) => Effect.Effect<void, SqlError>
    /** Queues a copy for each overlay that `main` has left behind. Call it in the transaction of a landing on `main`. */
    readonly copyLagging: (domain: Domain, landing: number) => Effect.Effect<void, SqlError>
    /** The branch of that name, if its copy has been started and is not whole. */
    readonly uncopied: (
      domain: DomainRef,
      name: string
    ) => Effect.Effect<(Branch & { readonly cursor: CopyCursor | null }) | undefined, SqlError>
    /** Null says that the copy is whole. */
    readonly saveCopyCursor: (branch: Branch, cursor: CopyCursor | null) => Effect.Effect<void, SqlError>
  }
>() {}
