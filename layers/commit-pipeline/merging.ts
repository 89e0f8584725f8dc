import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import type { Catalog } from "../../services/Catalog.js"
import { SchemaChanged, type Staged } from "../../services/CommitPipeline.js"
import type { Proposals } from "../../services/Proposals.js"
import { shapeOf } from "../../src/schema/shape.js"
import { isEmpty } from "../../src/sync/holds.js"
import { discard } from "./discarding.js"
import type { Draft } from "./Draft.js"
import { land } from "./landing.js"

export interface Merger {
  readonly catalog: typeof Catalog.Service
  readonly proposals: typeof Proposals.Service
  readonly principal: string
}

const NOTHING_TO_MERGE = { revision: null, proposal: null, merge: "none" } as const

const verifySchema = ({ domain, source }: Draft, catalog: Merger["catalog"]) =>
  Effect.gen(function* () {
    const changed = new SchemaChanged({ source: source.name })
    const { model } = yield* Effect.catchTag(catalog.domain(domain.name), "NotFound", () => changed)
    if (shapeOf(model, source) !== shapeOf(domain.model, source)) return yield* changed
  })

export const proposeAndMerge = (
  { catalog, principal, proposals }: Merger,
  draft: Draft,
  { difference, hold }: Pick<Staged, "difference" | "hold">,
  hasFailedRows: boolean
): Staged["commit"] =>
  Effect.gen(function* () {
    const { domain, rev, revisions, run, source } = draft
    yield* revisions.lockDomain(domain)
    yield* revisions.pin(rev)
    yield* verifySchema(draft, catalog)

    // A snapshot is the Source's whole difference from main, so it replaces what earlier runs proposed.
    const earlier = yield* proposals.openFor(run.source.id)
    // With nothing of its own to propose, a run with failed rows cannot tell that the earlier difference is gone.
    if (isEmpty(difference) && hasFailedRows) return NOTHING_TO_MERGE
    if (Option.isSome(earlier)) yield* discard(draft, domain, yield* revisions.pendingIn(earlier.value))
    if (isEmpty(difference)) {
      if (Option.isSome(earlier)) {
        yield* proposals.close(domain, earlier.value, principal, "The Source no longer differs from main.")
      }
      return NOTHING_TO_MERGE
    }

    const title = `Sync ${source.name}: ${difference.added} added, ${difference.changed} changed, ${difference.removed} removed`
    const proposal = yield* proposals.submit(domain, { source: run.source.id, author: principal, title, hold })
    yield* revisions.propose(rev, proposal)
    if (hold !== undefined || source.definition.target_branch_policy.merge_policy === "proposal") {
      return { revision: null, proposal, merge: "open" as const }
    }
    const revision = yield* land(draft, difference)
    yield* proposals.markMerged(domain, proposal, principal, revision)
    return { revision, proposal, merge: "merged" as const }
  }).pipe(draft.database.transaction, Effect.withSpan("CommitPipeline.commit"))
