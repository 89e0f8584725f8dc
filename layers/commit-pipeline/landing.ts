import type { SqlError } from "@effect/sql/SqlError"
import * as Effect from "effect/Effect"
import type { RevisionDiscarded } from "../../services/Revisions.js"
import type { Difference } from "../../src/sync/holds.js"
import { type Draft, replaces } from "./Draft.js"

/** Makes the staged rows current where they lie, and moves the rows that they replace to `past`. Needs the Domain's lock. */
export const land = (
  draft: Draft,
  { added, changed, removed }: Difference
): Effect.Effect<number, RevisionDiscarded | SqlError> =>
  Effect.gen(function* () {
    const { domain, kind, live, past, rev, revisions, run, sql } = draft
    const landing = yield* revisions.land(domain, rev, {
      kind: kind.name,
      source: run.source.name,
      run: run.id,
      added,
      changed,
      removed
    })
    if (changed + removed > 0) {
      const columns = ["rev", "branch", "source", "locator", "key", "set_by", ...kind.columns]
      yield* sql.unsafe(`
        WITH replaced AS (
          DELETE FROM ${live} c USING ${live} s WHERE ${replaces(draft)} AND c.rev <> ${rev} RETURNING c.*
        )
        INSERT INTO ${past} (since, until, ended_by, ${columns.join(", ")})
        SELECT landed.landing, ${landing}, ${rev}, ${columns.map((column) => `replaced.${column}`).join(", ")}
        FROM replaced JOIN lorebase.revisions landed ON landed.id = replaced.rev`)
    }
    if (removed > 0) yield* sql.unsafe(`DELETE FROM ${live} WHERE rev = ${rev} AND dead`)
    return landing
  })
