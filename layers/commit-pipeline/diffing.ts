import type { SqlError } from "@effect/sql/SqlError"
import * as Effect from "effect/Effect"
import type { Change, Diff, Page } from "../../services/CommitPipeline.js"
import { planMapping } from "../../src/mapping/plan.js"
import { type Attribute, type Branch, type Domain, targetKind } from "../../src/schema/model.js"
import { ownRows } from "../../src/store/reads.js"
import { comparable, selectList } from "../../src/store/tables.js"
import { rowReader } from "../../src/values/encodings.js"
import { editedKinds } from "./branchMerge.js"
import { isLastWritten, type KindWork, type SourceDraft, type Store, workOn } from "./Draft.js"

interface Comparison {
  readonly work: KindWork
  readonly before: string
  readonly attributes: ReadonlyArray<Attribute>
}

/** The draft of the rows that a Source staged under `rev`. */
export const stagedDraft = (store: Store, domain: Domain, sourceNumber: number, rev: number): SourceDraft => {
  const source = domain.model.sources.find(({ number }) => number === sourceNumber)!
  const kind = targetKind(domain.model, source)
  return { ...workOn(store, domain, kind), source, plan: planMapping(kind, source), rev }
}

const comparisonsOf = Effect.fnUntraced(function* (store: Store, domain: Domain, branch: Branch) {
  if (branch.staged === undefined) {
    return (yield* editedKinds(store, domain, branch)).map((work): Comparison => ({
      work,
      before: ownRows(domain, work.kind, { id: domain.mainBranch }, branch.base!),
      attributes: work.kind.attributes
    }))
  }
  const { sourceNumber } = (yield* store.revisions.describe([branch.staged])).get(branch.staged)!
  const work = stagedDraft(store, domain, sourceNumber!, branch.staged)
  return [
    {
      work,
      before: `SELECT * FROM ${work.live} c WHERE ${isLastWritten(work)}`,
      attributes: work.plan.fields.map(({ attribute }) => attribute)
    }
  ]
})

export const diffOf = (
  store: Store,
  domain: Domain,
  branch: Branch,
  { limit, offset }: Page
): Effect.Effect<Diff, SqlError> =>
  Effect.gen(function* () {
    const total = { added: 0, changed: 0, removed: 0 }
    const page: Array<Change> = []
    for (const { attributes, before, work } of yield* comparisonsOf(store, domain, branch)) {
      const { kind } = work
      const differs = attributes.map(
        (attribute) => `${comparable(attribute, "s")} IS DISTINCT FROM ${comparable(attribute, "c")}`
      )
      // Left to itself, the planner would read all of a branch's base to find a few keys in it.
      const earlier =
        branch.staged === undefined
          ? `LATERAL (SELECT * FROM (${before}) b WHERE b.key = s.key LIMIT 1)`
          : `(${before})`
      const from = `FROM (${ownRows(domain, kind, branch)}) s LEFT JOIN ${earlier} c ON c.key = s.key WHERE ${differs.join(" OR ")}`
      const [counts] = yield* store.sql.unsafe<typeof total>(`
        SELECT count(*) FILTER (WHERE c.key IS NULL) AS added, count(c.key) FILTER (WHERE NOT s.dead) AS changed,
          count(*) FILTER (WHERE s.dead) AS removed ${from}`)
      const { rows } = yield* store.database.textQuery(`
        SELECT s.dead, c.key, ${selectList(kind.attributes, "c")}, ${selectList(kind.attributes, "s")} ${from}
        ORDER BY s.key OFFSET ${Math.max(0, offset - total.added - total.changed - total.removed)} LIMIT ${limit - page.length}`)
      const read = rowReader(kind.attributes.map(({ type }) => type))
      const scope = attributes.map((attribute) => kind.attributes.indexOf(attribute))
      for (const [dead, earlierKey, ...cells] of rows) {
        const [earlier, later] = [cells.slice(0, kind.attributes.length), cells.slice(kind.attributes.length)]
        page.push({
          kind,
          scope,
          before: earlierKey === null ? undefined : read(earlier),
          after: dead === "t" ? undefined : read(later)
        })
      }
      for (const count of ["added", "changed", "removed"] as const) total[count] += counts![count]
    }
    return { ...total, page }
  })
