import * as Either from "effect/Either"
import { storedKey } from "../history/typedKey.js"
import { declaredAttributes, isDerived, isVault, keyAttributes, type Kind } from "../schema/model.js"
import { matchColumns } from "../csv/columns.js"
import { quoted, suggestion } from "../text/phrases.js"
import type { Value } from "../values/encodings.js"
import { MASK, NOTHING_TO_SEAL, type Sealer } from "../vault/values.js"
import { corrected, typedValue } from "./corrections.js"
import { personSides } from "./personSides.js"
import type { Setter, Shown } from "./RecordState.js"
import { threeWay } from "./threeWay.js"

export const REVISION_COLUMN = "_revision"

export interface ImportedRow {
  readonly key: string
  readonly parts: ReadonlyArray<string>
  /** The landing that the row was exported at. */
  readonly base: number | undefined
  /** By the Attribute's position. */
  readonly cells: ReadonlyMap<number, string>
}

/** Matches a file's columns to the Kind's Attributes, and gives a reader of its rows. */
export const importReader = (
  kind: Kind,
  columns: ReadonlyArray<string>,
  newest: number
): Either.Either<(cells: ReadonlyArray<string>) => Either.Either<ImportedRow, string>, string> => {
  const names = declaredAttributes(kind).map(({ name }) => name)
  const [revisionPlace, ...places] = matchColumns(columns, [REVISION_COLUMN, ...names]).map(([place]) => place)
  const unknown = columns.find((_, place) => place !== revisionPlace && !places.includes(place))
  if (unknown !== undefined) {
    return Either.left(`${kind.name} has no Attribute for the column ${quoted(unknown)}. ${suggestion(unknown, names)}`)
  }
  const key = keyAttributes(kind).map((attribute) => ({ attribute, place: places[kind.attributes.indexOf(attribute)] }))
  const lacking = key.find(({ place }) => place === undefined)
  if (lacking !== undefined) {
    return Either.left(`The column ${lacking.attribute.name} is missing. It is part of the key, so add it.`)
  }

  return Either.right((cells) =>
    Either.flatMap(
      Either.all(key.map(({ attribute, place }) => typedValue(attribute, cells[place!]!, NOTHING_TO_SEAL))),
      (parts) => {
        const revision = revisionPlace === undefined ? "" : cells[revisionPlace]!
        if (!parts.every((part) => part !== null)) return Either.left("The key is empty. Fill it in.")
        if (!/^\d*$/.test(revision) || Number(revision) > newest) {
          return Either.left(`${REVISION_COLUMN} is not the number of a Revision. Export the Records again.`)
        }
        const given = places.flatMap((place, position) =>
          place === undefined ? [] : [[position, cells[place]!] as const]
        )
        return Either.right({
          key: storedKey(kind, parts),
          parts,
          base: revision === "" ? undefined : Number(revision),
          cells: new Map(given)
        })
      }
    )
  )
}

/** The Record with what the person changed in the row since `base`, unless someone else changed the same. */
export const imported = (
  kind: Kind,
  row: ImportedRow,
  base: Shown | undefined,
  ours: Shown | undefined,
  setter: Setter,
  seal: Sealer
): Either.Either<Shown | undefined, string> =>
  Either.gen(function* () {
    const { attributes } = kind
    const assignments = new Map<number, Value>()
    for (const [position, text] of row.cells) {
      const attribute = attributes[position]!
      if (isDerived(attribute) || (isVault(attribute) && text === MASK)) continue
      if (text !== base?.values[position]) assignments.set(position, yield* typedValue(attribute, text, seal))
    }
    const theirs = yield* corrected(kind, base, row.parts, assignments, setter)
    const { open, record } = threeWay(personSides(attributes, { base, ours, theirs }), () => undefined)
    if (open.length === 0) return record
    if (ours === undefined) {
      return yield* Either.left(
        `The Record was deleted after Revision ${row.base}. Remove the row, or empty its _revision to add it again.`
      )
    }
    const what = open.map(({ position }) => attributes[position!]!.name).join(", ")
    return yield* Either.left(
      `${what} changed after Revision ${row.base}, and in this row too. Export the Record again.`
    )
  })
