import { SqlClient } from "@effect/sql/SqlClient"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Audit } from "../../services/Audit.js"
import { Outbox } from "../../services/Outbox.js"
import { RevisionDiscarded, Revisions } from "../../services/Revisions.js"
import type { DomainRef } from "../../src/schema/model.js"
import { revisionLookups } from "./lookups.js"

export const RevisionsLive: Layer.Layer<Revisions, never, SqlClient | Audit | Outbox> = Layer.effect(
  Revisions,
  Effect.gen(function* () {
    const sql = yield* SqlClient
    const audit = yield* Audit
    const outbox = yield* Outbox

    const land = Effect.fn("Revisions.land")(function* (
      domain: DomainRef,
      revs: ReadonlyArray<number>,
      summary: object
    ) {
      const landed = yield* sql<{ id: number; revision: number; origin: string; actor: string }>`
        WITH
          mark AS (DELETE FROM lorebase.pending WHERE rev = ANY (${revs}::bigint[]) RETURNING rev),
          newest AS (
            SELECT landing, landed_at FROM lorebase.revisions
            WHERE domain_id = ${domain.id} AND landing IS NOT NULL ORDER BY landing DESC LIMIT 1
          )
        UPDATE lorebase.revisions SET
          landing = coalesce((SELECT landing FROM newest), 0) + 1,
          -- Reads by time need the order of landings, even when the clock is set back.
          landed_at = greatest((SELECT clock_timestamp()), (SELECT landed_at FROM newest) + interval '1 microsecond')
        WHERE id IN (SELECT rev FROM mark)
        RETURNING id, landing AS revision, origin, actor`
      if (landed.length < revs.length) return yield* new RevisionDiscarded()
      const { actor, origin, revision } = landed.find(({ id }) => id === revs[0])!
      yield* audit.append(domain, actor, "revision.land", { revision, origin, ...summary })
      yield* outbox.publish(domain, "revision.landed", { revision, origin, actor, ...summary })
      return revision
    })

    return {
      ...revisionLookups(sql),
      land,
      split: (rev) =>
        Effect.map(
          sql<{ rev: number }>`
            WITH revision AS (
              INSERT INTO lorebase.revisions (domain_id, branch_id, origin, actor, kind_number, source_id, run_id, input_name, proposal_id)
              SELECT domain_id, branch_id, origin, actor, kind_number, source_id, run_id, input_name, proposal_id
              FROM lorebase.revisions WHERE id = ${rev} RETURNING id
            )
            INSERT INTO lorebase.pending SELECT id FROM revision RETURNING rev`,
          ([mark]) => mark!.rev
        ),
      // NO KEY, so that rows which only refer to the Domain can still be inserted.
      lockDomain: (domain) =>
        Effect.asVoid(sql`SELECT FROM lorebase.domains WHERE id = ${domain.id} FOR NO KEY UPDATE`),
      open: (
        domain,
        { actor, branch = domain.mainBranch, inputName = null, kind = null, origin, run = null, source = null }
      ) =>
        Effect.map(
          sql<{ rev: number }>`
            WITH revision AS (
              INSERT INTO lorebase.revisions (domain_id, branch_id, origin, actor, kind_number, source_id, run_id, input_name)
              VALUES (${domain.id}, ${branch}, ${origin}, ${actor}, ${kind}, ${source}, ${run}, ${inputName})
              RETURNING id
            )
            INSERT INTO lorebase.pending SELECT id FROM revision RETURNING rev`,
          ([mark]) => mark!.rev
        ),
      pin: (rev) =>
        Effect.flatMap(sql`SELECT FROM lorebase.pending WHERE rev = ${rev} FOR KEY SHARE`, (marks) =>
          marks.length === 0 ? new RevisionDiscarded() : Effect.void
        ),
      renameInput: (rev, inputName) =>
        Effect.asVoid(sql`UPDATE lorebase.revisions SET input_name = ${inputName} WHERE id = ${rev}`),
      propose: (rev, proposal) =>
        Effect.asVoid(sql`UPDATE lorebase.revisions SET proposal_id = ${proposal} WHERE id = ${rev}`),
      discard: (rev) =>
        Effect.map(
          sql`
            WITH mark AS (DELETE FROM lorebase.pending WHERE rev = ${rev} RETURNING rev)
            DELETE FROM lorebase.revisions WHERE id = (SELECT rev FROM mark) RETURNING id`,
          (discarded) => discarded.length > 0
        )
    }
  })
)
