import type { Attribute, Domain, Kind } from "../../src/schema/model.js"
import { selectList, tablesOf } from "../../src/store/tables.js"

/** The Records of `main` in key order, now or as of a landing. With `byKey`, only the one whose key is `$1`. */
export const recordsQuery = (domain: Domain, kind: Kind, landing: number | undefined, byKey: boolean): string => {
  const { isCurrent, live, past } = tablesOf(domain, kind)
  const stored = ["key", ...kind.attributes.map(({ column }) => column)].join(", ")
  const current = `SELECT ${stored} FROM ${live} c WHERE ${isCurrent("c")}`
  const rows =
    landing === undefined
      ? current
      : `${current} AND rev IN (
           SELECT id FROM lorebase.revisions WHERE domain_id = ${domain.id} AND kind_number = ${kind.number} AND landing <= ${landing}
         )
         UNION ALL
         SELECT ${stored} FROM ${past} WHERE branch = ${domain.mainBranch} AND since <= ${landing} AND until > ${landing}`
  return `SELECT ${selectList(kind.attributes, "r")} FROM (${rows}) r ${byKey ? "WHERE key = $1" : "ORDER BY key"}`
}

/** Every version of the Record whose key is `$1`: `rev`, `since`, `until`, `ended_by` and `locator`, then the columns. */
export const versionsQuery = (domain: Domain, kind: Kind, columns: ReadonlyArray<Attribute>): string => {
  const { isCurrent, live, past } = tablesOf(domain, kind)
  return `
    SELECT rev, landed.landing, NULL, NULL, locator, ${selectList(columns, "r")}
    FROM ${live} r JOIN lorebase.revisions landed ON landed.id = r.rev WHERE key = $1 AND ${isCurrent("r")}
    UNION ALL
    SELECT rev, since, until, ended_by, locator, ${selectList(columns, "r")}
    FROM ${past} r WHERE key = $1 AND branch = ${domain.mainBranch}`
}
