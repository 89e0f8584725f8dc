import * as Either from "effect/Either"
import { matchColumns } from "../csv/columns.js"
import type { KindDefinition } from "../schema/document.js"
import { listed, quoted } from "../text/phrases.js"
import type { InferredColumn } from "./columnTypes.js"
import type { Profile } from "./profile.js"
import { attributeNames } from "./scaffold.js"

/** The Attribute that a column feeds. */
export interface ColumnTarget extends InferredColumn {
  readonly attribute: string
  /** Its place in the Kind's key, or -1. */
  readonly keyPart: number
  /** The Kind has this Attribute already, so the inferred type is not used. */
  readonly exists: boolean
}

export const newKindTargets = ({ columns, key }: Profile): Array<ColumnTarget> => {
  const names = attributeNames(columns.map(({ name }) => name))
  return columns.map((column, position) => ({
    ...column,
    attribute: names[position]!,
    keyPart: key.indexOf(position),
    exists: false
  }))
}

/** Columns go where `map` says, then to Attributes of the same name. The file's own key feeds the Kind's, if nothing else does. */
export const existingKindTargets = (
  kind: KindDefinition,
  { columns, key }: Profile,
  map: ReadonlyArray<readonly [attribute: string, column: string]>
): Either.Either<Array<ColumnTarget>, string> => {
  const header = columns.map(({ name }) => name)
  const chosen = new Map<number, string>()
  for (const [attribute, column] of map) {
    const [position] = matchColumns(header, [column])[0]!
    if (position === undefined) {
      return Either.left(
        `The file has no column ${quoted(column)} for --map. Its columns are ${listed(header.map(quoted))}.`
      )
    }
    if (chosen.has(position) || [...chosen.values()].includes(attribute)) {
      return Either.left(`--map names ${attribute} or ${quoted(column)} twice. Name each once.`)
    }
    chosen.set(position, attribute)
  }
  const isFed = (attribute: string): boolean => [...chosen.values()].includes(attribute)
  attributeNames(header).forEach(
    (name, position) =>
      Object.hasOwn(kind.attributes, name) && !chosen.has(position) && !isFed(name) && chosen.set(position, name)
  )
  for (const [part, attribute] of kind.primary_key.entries()) {
    if (isFed(attribute)) continue
    const position = key.length === kind.primary_key.length ? key[part]! : undefined
    if (position === undefined || chosen.has(position)) {
      return Either.left(`No column feeds the key ${attribute}. Name one with --map ${attribute}=COLUMN.`)
    }
    chosen.set(position, attribute)
  }
  const taken = [...Object.keys(kind.attributes), ...chosen.values()]
  const fresh = attributeNames(
    header.filter((_, position) => !chosen.has(position)),
    taken
  )
  return Either.right(
    columns.map((column, position) => {
      const attribute = chosen.get(position) ?? fresh.shift()!
      return {
        ...column,
        attribute,
        keyPart: kind.primary_key.indexOf(attribute),
        exists: Object.hasOwn(kind.attributes, attribute)
      }
    })
  )
}
