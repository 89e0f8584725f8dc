import { planMapping } from "../mapping/plan.js"
import { compileReading, type Rejection } from "../mapping/transforms.js"
import type { Value } from "../values/encodings.js"
import { type Attribute, type Kind, type Model, sameMember } from "./model.js"

/** How the values of one Attribute get from its old column to its new one. */
export interface Conversion {
  readonly from: Attribute
  readonly to: Attribute
  readonly convert: (value: string) => Value | Rejection
}

const mappingOf = (model: Model, kind: Kind, attribute: Attribute) => {
  const source = model.sources.find(({ definition }) => definition.target_kind === kind.name)
  const plan = source && planMapping(kind, source)
  const field = plan?.fields.find((field) => field.attribute === attribute)
  return field && { transforms: field.mapping.transforms, conventions: plan!.conventions }
}

/**
 * Stored text is still spelled as its file had it. So it is read with its Source's conventions, and with the transforms
 * that come with the new type: a string "03/04/2024" becomes a date through the parse_date that the same change adds.
 */
export const conversionsOf = (previous: Model, earlier: Kind, next: Model, kind: Kind): Array<Conversion> =>
  kind.attributes.flatMap((to) => {
    const from = sameMember(earlier.attributes, to)
    if (from === undefined || from.column === to.column) return []
    const mapping = from.type.name === "string" || from.type.name === "text" ? mappingOf(next, kind, to) : undefined
    const applied = new Set(
      mappingOf(previous, earlier, from)?.transforms.map((transform) => JSON.stringify(transform))
    )
    const transforms = (mapping?.transforms ?? []).filter(
      (transform) =>
        transform.name !== "concat" && transform.name !== "constant" && !applied.has(JSON.stringify(transform))
    )
    const conventions = mapping?.conventions ?? { exactText: true }
    const read = compileReading(transforms, to.type, { column: undefined, conventions, positionOf: () => -1 })
    return [{ from, to, convert: (value: string) => read(value, []) }]
  })
