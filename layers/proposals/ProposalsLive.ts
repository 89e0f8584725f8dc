import { SqlClient } from "@effect/sql/SqlClient"
import * as Array from "effect/Array"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Audit } from "../../services/Audit.js"
import { Outbox } from "../../services/Outbox.js"
import { Proposals } from "../../services/Proposals.js"

export const ProposalsLive: Layer.Layer<Proposals, never, SqlClient | Audit | Outbox> = Layer.effect(
  Proposals,
  Effect.gen(function* () {
    const sql = yield* SqlClient
    const audit = yield* Audit
    const outbox = yield* Outbox

    const findOpen = (source: number) =>
      sql<{
        id: number
        blocked: string | null
      }>`SELECT id, blocked FROM lorebase.proposals WHERE source_id = ${source} AND status = 'open'`
    const end = (proposal: number, status: "merged" | "closed") =>
      sql`UPDATE lorebase.proposals SET status = ${status}, blocked = NULL WHERE id = ${proposal}`

    return Proposals.of({
      openFor: (source) => Effect.map(findOpen(source), (rows) => Array.head(rows.map(({ id }) => id))),
      submit: Effect.fn("Proposals.submit")(function* (domain, { author, hold, source, title }) {
        const blocked = hold?.reason ?? null
        const [earlier] = yield* findOpen(source)
        if (earlier !== undefined) {
          yield* sql`UPDATE lorebase.proposals SET title = ${title}, blocked = ${blocked} WHERE id = ${earlier.id}`
        }
        const [created] =
          earlier === undefined
            ? yield* sql<{ id: number }>`
                INSERT INTO lorebase.proposals (domain_id, target_branch_id, source_id, title, author, blocked)
                VALUES (${domain.id}, ${domain.mainBranch}, ${source}, ${title}, ${author}, ${blocked}) RETURNING id`
            : []
        const proposal = (earlier ?? created!).id
        if (created !== undefined) {
          yield* audit.append(domain, author, "proposal.open", { proposal, title })
          yield* outbox.publish(domain, "proposal.opened", { proposal, title })
        }
        if (blocked !== null && blocked !== earlier?.blocked) {
          yield* outbox.publish(domain, "proposal.blocked", { proposal, title, reason: blocked })
        }
        return proposal
      }),
      markMerged: Effect.fn("Proposals.markMerged")(function* (domain, proposal, actor, revision) {
        yield* end(proposal, "merged")
        yield* audit.append(domain, actor, "proposal.merge", { proposal, revision })
        yield* outbox.publish(domain, "proposal.merged", { proposal, revision })
      }),
      close: Effect.fn("Proposals.close")(function* (domain, proposal, actor, reason) {
        yield* end(proposal, "closed")
        yield* audit.append(domain, actor, "proposal.close", { proposal, reason })
      })
    })
  })
)
