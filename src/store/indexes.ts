import { type Attribute, keyAttributes, type Kind } from "../schema/model.js"
import { sqlType } from "../values/encodings.js"
import { hasIndex, hasOrderedIndex, type KindTables } from "./tables.js"

export interface Index {
  /** In the schema `lorebase`. */
  readonly name: string
  /** What follows the name in `CREATE INDEX`. */
  readonly definition: string
}

/** The Attribute whose value is the stored key itself, so that a view can read it through the key's index. */
export const plainKey = (kind: Kind): Attribute | undefined => {
  const [first, ...others] = keyAttributes(kind)
  return others.length === 0 && sqlType(first!.type) === "text" ? first : undefined
}

/** An index that a person added to the table is theirs. */
export const isScribeIndex = ({ indexPrefix }: KindTables, name: string): boolean =>
  new RegExp(`^${indexPrefix}_(parts_\\d+|c\\d+_(btree|hash))$`).test(name)

/** The indexes on a Kind's `live` table. None is unique, because a staged row shares its key with the one it replaces. */
export const indexesOf = ({ indexPrefix, live, mainBranch }: KindTables, kind: Kind, firstLoad = 0): Array<Index> => {
  const index = (suffix: string, columns: string, method = "btree", condition = "true"): Index => ({
    name: `${indexPrefix}_${suffix}`,
    definition: `ON ${live} USING ${method} (${columns}) WHERE ${condition}`
  })
  const keyColumns = keyAttributes(kind).map(({ column }) => column)
  // A new column has the highest number so far, so retyping any part gives the index a new name.
  const newestKeyColumn = Math.max(...keyColumns.map((column) => Number(column.slice(1))))
  return [
    index("key", "key"),
    // The Revision of the first load is the whole table, so an index would not help to find its rows.
    index("rev", "rev", "btree", `rev > ${firstLoad}`),
    index("overlays", "branch, key", "btree", `branch <> ${mainBranch}`),
    ...(plainKey(kind) === undefined ? [index(`parts_${newestKeyColumn}`, keyColumns.join(", "))] : []),
    ...kind.attributes.filter(hasIndex).map((attribute) => {
      const method = hasOrderedIndex(attribute) ? "btree" : "hash"
      return index(`${attribute.column}_${method}`, attribute.column, method)
    })
  ]
}
