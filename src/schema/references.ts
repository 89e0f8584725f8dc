import { keyType } from "../values/keys.js"
import type { AttributeType, ValueType } from "../values/types.js"
import type { SchemaDocument } from "./document.js"

/** Looks a user's name up in a decoded mapping, where `constructor` must not find anything. */
export const own = <A>(mapping: Readonly<Record<string, A>>, name: string): A | undefined =>
  Object.hasOwn(mapping, name) ? mapping[name] : undefined

/** How a type is stored. Undefined for a `ref` to nothing, or to a key that leads back to itself. */
export const resolveType = (
  document: SchemaDocument,
  type: AttributeType,
  visited: ReadonlyArray<string> = []
): ValueType | undefined => {
  if (type.name !== "ref") return type
  const target = own(document.kinds, type.kind)
  if (target === undefined || visited.includes(type.kind)) return undefined
  const parts = target.primary_key.map((name) => {
    const part = own(target.attributes, name)
    return part && resolveType(document, part.type, [...visited, type.kind])
  })
  return parts.every((part) => part !== undefined) ? keyType(parts) : undefined
}
