import { SqlClient } from "@effect/sql/SqlClient"
import type { Fragment } from "@effect/sql/Statement"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Audit } from "../../services/Audit.js"
import { Branches, BranchRefused, type CopyCursor } from "../../services/Branches.js"
import { JobQueue } from "../../services/JobQueue.js"
import { Revisions } from "../../services/Revisions.js"
import { Settings } from "../../services/Settings.js"
import { NotFound } from "../../src/schema/lookup.js"
import { type Branch, type Domain, mainOf, sourceBranchName } from "../../src/schema/model.js"
import { quoted, suggestion } from "../../src/text/phrases.js"
import { branchJob } from "../../src/worker/jobs.js"

const NAME = /^[\p{L}\p{N}][\p{L}\p{M}\p{N}_./-]{0,199}$/u

export const BranchesLive: Layer.Layer<Branches, never, SqlClient | Audit | JobQueue | Revisions | Settings> =
  Layer.effect(
    Branches,
    Effect.gen(function* () {
      const [sql, audit, revisions] = [yield* SqlClient, yield* Audit, yield* Revisions]
      const [queue, { overlay_max_base_lag_revisions: mostLag }] = [
        yield* JobQueue,
        (yield* Settings).store.materialize
      ]
      const update = (branch: number, assignments: Fragment) =>
        Effect.asVoid(sql`UPDATE lorebase.branches SET ${assignments} WHERE id = ${branch}`)

      const list = Effect.fnUntraced(function* (domain: Domain) {
        const stored = yield* sql<Branch>`
        SELECT id, name, base_landing AS base, copy_state AS copy
        FROM lorebase.branches WHERE domain_id = ${domain.id} AND deleted_at IS NULL ORDER BY id`
        const proposed = yield* sql<{ number: number; rev: number }>`
        SELECT s.number, rev FROM lorebase.pending JOIN lorebase.revisions r ON r.id = rev
        JOIN lorebase.proposals p ON p.id = r.proposal_id JOIN lorebase.sources s ON s.id = p.source_id
        WHERE p.domain_id = ${domain.id} AND p.status = 'open' ORDER BY p.id`
        const sourceOf = (number: number) => domain.model.sources.find((source) => source.number === number)!
        return [
          ...stored,
          ...proposed.map(({ number, rev }): Branch => ({
            ...mainOf(domain),
            name: sourceBranchName(sourceOf(number)),
            staged: rev
          }))
        ]
      })

      return Branches.of({
        list,
        createMain: (domain) =>
          Effect.map(
            sql<{
              id: number
            }>`INSERT INTO lorebase.branches (domain_id, name, protected) VALUES (${domain.id}, 'main', true) RETURNING id`,
            ([branch]) => branch!.id
          ),
        create: Effect.fn("Branches.create")(function* (domain, name, actor) {
          if (!NAME.test(name)) {
            return yield* new BranchRefused({
              message: `${quoted(name)} cannot name a branch. Use up to 200 letters, digits, dots, -, _ and /.`
            })
          }
          const base = yield* revisions.newestLanding(domain)
          const [created] = domain.model.sources.map(sourceBranchName).includes(name)
            ? []
            : yield* sql<{ id: number }>`
              INSERT INTO lorebase.branches (domain_id, name, base_branch_id, base_landing)
              VALUES (${domain.id}, ${name}, ${domain.mainBranch}, ${base}) ON CONFLICT DO NOTHING RETURNING id`
          if (created === undefined) {
            return yield* new BranchRefused({ message: `The branch name ${name} is taken. Choose another.` })
          }
          yield* audit.append(domain, actor, "branch.create", { branch: name, base })
          return { id: created.id, name, base }
        }),
        find: Effect.fnUntraced(function* (domain, name) {
          if (name === undefined) return mainOf(domain)
          const all = yield* list(domain)
          const hint = () =>
            suggestion(
              name,
              all.map((branch) => branch.name)
            )
          return (
            all.find((branch) => branch.name === name) ??
            (yield* new NotFound({ message: `The Domain ${domain.name} has no branch ${quoted(name)}. ${hint()}` }))
          )
        }),
        rebase: (branch, landing) =>
          update(branch.id, sql`base_landing = ${landing}, copy_state = NULL, copy_cursor = NULL`),
        markDeleted: (domain, { id, name }, actor) =>
          Effect.zipRight(
            update(id, sql`deleted_at = now()`),
            audit.append(domain, actor, "branch.delete", { branch: name })
          ),
        unpurged: (domain, name) =>
          Effect.map(
            sql<{ id: number }>`
            SELECT id FROM lorebase.branches
            WHERE domain_id = ${domain.id} AND deleted_at IS NOT NULL AND NOT is_purged AND name = coalesce(${name ?? null}, name)`,
            (rows) => rows.map(({ id }) => id)
          ),
        markPurged: (branch) => update(branch, sql`is_purged = true`),
        markCopying: (branch) => update(branch.id, sql`copy_state = 'copying'`),
        copyLagging: Effect.fnUntraced(function* (domain, landing) {
          if (mostLag === 0 || landing <= mostLag) return
          // Edits on branches take numbers too, so the difference of two numbers only picks whose lag is worth counting.
          const lagging = yield* sql<{ name: string }>`
          UPDATE lorebase.branches b SET copy_state = 'copying'
          WHERE domain_id = ${domain.id} AND deleted_at IS NULL AND copy_state IS NULL AND base_landing < ${landing - mostLag}
            AND ${mostLag} < (
              SELECT count(DISTINCT landing) FROM lorebase.revisions WHERE branch_id = ${domain.mainBranch} AND landing > b.base_landing
            )
          RETURNING name`
          for (const branch of lagging) yield* queue.enqueue(branchJob("store.materialize", domain, branch))
        }),
        uncopied: (domain, name) =>
          Effect.map(
            sql<Branch & { cursor: CopyCursor | null }>`
            SELECT id, name, base_landing AS base, copy_cursor AS cursor FROM lorebase.branches
            WHERE domain_id = ${domain.id} AND name = ${name} AND deleted_at IS NULL AND copy_state = 'copying'`,
            ([branch]) => branch
          ),
        saveCopyCursor: (branch, cursor) =>
          update(
            branch.id,
            sql`copy_state = ${cursor === null ? "copied" : "copying"}, copy_cursor = ${cursor && JSON.stringify(cursor)}`
          )
      })
    })
  )
