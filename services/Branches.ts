import type { SqlError } from "@effect/sql/SqlError"
import * as Context from "effect/Context"
import * as Data from "effect/Data"
import type * as Effect from "effect/Effect"
import type { NotFound } from "../src/schema/lookup.js"
import type { Branch, Domain, DomainRef } from "../src/schema/model.js"

export class BranchRefused extends Data.TaggedError("BranchRefused")<{ readonly message: string }> {}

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
    readonly rebase: (branch: Branch, landing: number) => Effect.Effect<void, SqlError>
    readonly markDeleted: (domain: DomainRef, branch: Branch, actor: string) => Effect.Effect<void, SqlError>
  }
>() {}
