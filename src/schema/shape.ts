import { planMapping } from "../mapping/plan.js"
import { type Model, sameMember, type Source, targetKind } from "./model.js"

/** Rows staged under one schema can land under another only when this is the same. Undefined once the Source is dropped. */
export const shapeOf = (model: Model, known: Source): string | undefined => {
  const source = sameMember(model.sources, known)
  if (source === undefined) return undefined
  const kind = targetKind(model, source)
  return JSON.stringify([planMapping(kind, source).fingerprint, kind.columns])
}
