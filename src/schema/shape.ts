import { planMapping } from "../mapping/plan.js"
import { isDerived, type Model, sameMember, type Source, targetKind } from "./model.js"

/** Whether the rows that a Source staged under one schema can land under the other: same mapping, and no retyped or newly derived column. */
export const stagesAlike = (previous: Model, next: Model, source: Source): boolean => {
  const later = sameMember(next.sources, source)
  if (later === undefined) return false
  const [before, after] = [targetKind(previous, source), targetKind(next, later)]
  return (
    planMapping(before, source).fingerprint === planMapping(after, later).fingerprint &&
    after.attributes.every((attribute) => !isDerived(attribute) || before.columns.includes(attribute.column)) &&
    before.attributes.every(
      (attribute) => (sameMember(after.attributes, attribute) ?? attribute).column === attribute.column
    )
  )
}
