/** The rows that belong to a person's branch alone: its edits, and its copy of its base. */
import type { SqlError } from "@effect/sql/SqlError"
import * as Effect from "effect/Effect"
import type { CopyCursor } from "../../services/Branches.js"
import { type Branch, type Domain, keyAttributes, type Kind } from "../../src/schema/model.js"
import { ownRows } from "../../src/store/reads.js"
import { tablesOf } from "../../src/store/tables.js"
import type { Store } from "./Draft.js"

/** Retyping a part of the key changes the order of keys, and with it the meaning of a cursor. */
const keyShape = (kind: Kind): string => String(keyAttributes(kind).map(({ column }) => column))

const startOf = (kind: Kind | undefined): CopyCursor | null =>
  kind === undefined ? null : { kind: kind.number, shape: keyShape(kind), after: null }

export const copyBase = (
  { sql }: Store,
  domain: Domain,
  branch: Branch,
  cursor: CopyCursor | null,
  rows: number
): Effect.Effect<{ readonly rows: number; readonly cursor: CopyCursor | null }, SqlError> =>
  Effect.gen(function* () {
    const [kind, nextKind] = domain.model.kinds
      .filter(({ number }) => number >= (cursor?.kind ?? 0))
      .toSorted((a, b) => a.number - b.number)
    if (kind === undefined) return { rows: 0, cursor: null }
    const { copies, live, past } = tablesOf(domain, kind)
    const after = cursor?.kind === kind.number && cursor.shape === keyShape(kind) ? cursor.after : null
    if (after === null) yield* sql.unsafe(`DELETE FROM ${copies} WHERE branch = ${branch.id}`)

    // A range of keys is found first. With ORDER BY and LIMIT on the union, each batch would sort all that is left.
    const isAfter = "($1::text IS NULL OR key > $1)"
    const endIn = (table: string) =>
      `(SELECT key FROM ${table} WHERE ${isAfter} ORDER BY key OFFSET ${rows - 1} LIMIT 1)`
    const [range] = yield* sql.unsafe<{ last: string | null }>(`SELECT least(${endIn(live)}, ${endIn(past)}) AS last`, [
      after
    ])
    const { last } = range!
    const [copied] = yield* sql.unsafe<{ count: number }>(
      `WITH copied AS (
         INSERT INTO ${copies} (branch, dead, key, ${kind.columns.join(", ")})
         SELECT ${branch.id}, * FROM (${ownRows(domain, kind, { id: domain.mainBranch }, branch.base!, kind.columns)}) base
         WHERE ${isAfter} AND ($2::text IS NULL OR key <= $2) RETURNING 1
       )
       SELECT count(*) FROM copied`,
      [after, last]
    )
    return { rows: copied!.count, cursor: last === null ? startOf(nextKind) : { ...startOf(kind)!, after: last } }
  })

/** Dropped Kinds keep their tables, and so the branch's rows in them. */
const tablesWithRows = ({ revisions }: Store, domain: Domain) =>
  Effect.map(revisions.landedKinds(domain), (numbers) => numbers.map((number) => tablesOf(domain, { number })))

export const countRows = (
  store: Store,
  domain: Domain,
  branch: number,
  most: number
): Effect.Effect<number, SqlError> =>
  Effect.gen(function* () {
    const selects = (yield* tablesWithRows(store, domain))
      .flatMap(({ copies, live }) => (branch === domain.mainBranch ? [live] : [live, copies]))
      .map((table) => `SELECT FROM ${table} WHERE branch = ${branch}`)
    if (selects.length === 0) return 0
    const [rows] = yield* store.sql.unsafe<{ count: number }>(
      `SELECT count(*) FROM (${selects.join(" UNION ALL ")} LIMIT ${most}) r`
    )
    return rows!.count
  })

export const clearBranch = (
  store: Store,
  domain: Domain,
  branch: number,
  most?: number
): Effect.Effect<number, SqlError> =>
  Effect.gen(function* () {
    let deleted = 0
    for (const { copies, live, past } of yield* tablesWithRows(store, domain)) {
      for (const table of [live, copies]) {
        const which =
          most === undefined
            ? `branch = ${branch}`
            : `ctid = ANY (ARRAY(SELECT ctid FROM ${table} WHERE branch = ${branch} ORDER BY key LIMIT ${most - deleted}))`
        // Each of a branch's earlier rows has a current one, if only a removal, and so is found by its key.
        const [gone] = yield* store.sql.unsafe<{ count: number }>(`
          WITH gone AS (DELETE FROM ${table} WHERE ${which} RETURNING key),
            history AS (DELETE FROM ${past} WHERE ${table === live} AND key IN (SELECT key FROM gone) AND branch = ${branch})
          SELECT count(*) FROM gone`)
        deleted += gone!.count
      }
    }
    return deleted
  })
