import type { Version } from "../history/versions.js"
import type { Attribute, Branch, Domain, Kind } from "../schema/model.js"
import { rowReader, type Value } from "../values/encodings.js"
import { isNotPending, selectList, tablesOf } from "./tables.js"

/** Every row that `main` or the branch has shown under the keys in `$1`, oldest first, for `versionsByKey`. */
export const versionsQuery = (
  domain: Domain,
  kind: Kind,
  branch: Branch,
  columns: ReadonlyArray<Attribute>
): string => {
  const { live, past } = tablesOf(domain, kind)
  const isWanted = `key = ANY ($1::text[]) AND branch IN (${domain.mainBranch}, ${branch.id})`
  const rest = `key, branch, dead, rev, locator, set_by, ${selectList(columns, "r")}`
  return `
    SELECT (SELECT landing FROM lorebase.revisions WHERE id = r.rev), NULL, NULL, ${rest}
    FROM ${live} r WHERE ${isWanted} AND shown AND ${isNotPending("r")}
    UNION ALL
    SELECT since, until, ended_by, ${rest} FROM ${past} r WHERE ${isWanted}
    ORDER BY 1`
}

const numberOrNull = (text: Value | undefined): number | null => (text === null ? null : Number(text))

export const versionsByKey = (
  columns: ReadonlyArray<Attribute>,
  rows: ReadonlyArray<ReadonlyArray<Value>>
): Map<string, Array<Version>> => {
  const read = rowReader(columns.map(({ type }) => type))
  const versions = new Map<string, Array<Version>>()
  for (const [since, until, endedBy, key, branch, dead, rev, line, setBy, ...cells] of rows) {
    if (!versions.has(key!)) versions.set(key!, [])
    versions.get(key!)!.push({
      branch: Number(branch),
      rev: Number(rev),
      since: Number(since),
      until: numberOrNull(until),
      endedBy: numberOrNull(endedBy),
      line: numberOrNull(line),
      isRemoval: dead === "t",
      setBy: setBy === null ? undefined : (JSON.parse(setBy!) as Version["setBy"]),
      values: read(cells)
    })
  }
  return versions
}
