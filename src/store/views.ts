import { type Relation, relationsOf } from "../schema/links.js"
import { declaredAttributes, type Domain, isVault, keyAttributes, type Kind, mainOf } from "../schema/model.js"
import { MAX_NAME_BYTES } from "../schema/rules.js"
import { PART_LINES } from "../sync/rows.js"
import { cutToBytes, snakeCase } from "../text/names.js"
import { sqlType } from "../values/encodings.js"
import { plainKey } from "./indexes.js"
import { linksFrom } from "./reads.js"
import { tablesOf } from "./tables.js"

export interface ViewColumn {
  /** The same for a column before and after it is renamed. */
  readonly identity: string
  readonly name: string
  readonly type: string
  readonly expression: string
}

export interface View {
  readonly identity: string
  readonly name: string
  readonly columns: ReadonlyArray<ViewColumn>
  readonly from: string
}

const HISTORY_COLUMNS: ReadonlyArray<ViewColumn> = Object.entries({
  _valid_from: "landed.landed_at",
  _valid_to: "ended.landed_at",
  _revision: "landed.landing",
  _origin: "landed.origin",
  _source: "source.name",
  _locator: `split_part(landed.input_name, '/', (r.locator / ${PART_LINES})::integer + 1) || ':' || r.locator % ${PART_LINES}`
}).map(([name, expression]) => ({ identity: name, name, type: "", expression }))

const viewsOfKind = (domain: Domain, kind: Kind): Array<View> => {
  const { isCurrent, live, past } = tablesOf(domain, kind)
  const name = snakeCase(kind.name)
  const key = plainKey(kind)
  const columns = declaredAttributes(kind)
    .filter((attribute) => !isVault(attribute))
    .map((attribute) => ({
      identity: String(attribute.number),
      name: snakeCase(attribute.name),
      type: attribute === key ? "key" : sqlType(attribute.type),
      expression: attribute === key ? "r.key" : `r.${attribute.column}`
    }))
  const stored = ["rev", "key", "locator", ...kind.attributes.map(({ column }) => column)].join(", ")
  return [
    // Postgres lets writes through a view of one table. The empty second item stops that, and is planned away.
    { identity: `${kind.number}`, name, columns, from: `${live} r, (SELECT) read_only WHERE ${isCurrent("r")}` },
    {
      identity: `${kind.number} history`,
      name: `${name}_history`,
      columns: [...columns, ...HISTORY_COLUMNS],
      from: `(
          SELECT ${stored}, NULL::bigint AS ended_by FROM ${live} c WHERE ${isCurrent("c")}
          UNION ALL
          SELECT ${stored}, ended_by FROM ${past} WHERE branch = ${domain.mainBranch}
        ) r
        JOIN lorebase.revisions landed ON landed.id = r.rev
        LEFT JOIN lorebase.revisions ended ON ended.id = r.ended_by
        LEFT JOIN lorebase.sources source ON source.id = landed.source_id`
    }
  ]
}

const viewOfRelation = (domain: Domain, relation: Relation): View => {
  const end = (side: string, alias: string, kind: Kind): Array<ViewColumn> =>
    keyAttributes(kind).map(({ column, name, number, type }) => ({
      identity: `${side} ${number}`,
      name: cutToBytes(`${side}_${snakeCase(name)}`, MAX_NAME_BYTES),
      type: sqlType(type),
      expression: `${alias}.${column}`
    }))
  return {
    identity: String(relation.attribute.number),
    name: snakeCase(relation.name),
    columns: [...end("from", "f", relation.from), ...end("to", "t", relation.to)],
    from: linksFrom(domain, relation, mainOf(domain), undefined)
  }
}

export const viewsOf = (domain: Domain): Array<View> => [
  ...domain.model.kinds.flatMap((kind) => viewsOfKind(domain, kind)),
  ...relationsOf(domain).map((relation) => viewOfRelation(domain, relation))
]
