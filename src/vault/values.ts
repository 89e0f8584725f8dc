import { parse, stringify } from "lossless-json"
import { type Attribute, type DomainRef, isVault, type Kind, writtenType } from "../schema/model.js"
import { jsonWriter, type Value } from "../values/encodings.js"
import type { ValueType } from "../values/types.js"
import type { Cipher } from "./cipher.js"

/** Stands for a vault value in every output. An import leaves the value as it is where it finds this. */
export const MASK = "********"

/** Gives a canonical value as it is stored: sealed for a vault Attribute, and unchanged for any other. */
export type Sealer = (attribute: Attribute, value: Value) => Value

export const NOTHING_TO_SEAL: Sealer = (_, value) => value

const contextOf = (domain: DomainRef, { number }: Attribute): string => `attribute ${domain.id} ${number}`

export const sealerOf =
  (cipher: Cipher, domain: DomainRef): Sealer =>
  (attribute, value) =>
    value === null || !isVault(attribute)
      ? value
      : // jsonb never sees a sealed value, so its spaces and line breaks are dropped here.
        cipher.seal(contextOf(domain, attribute), attribute.sealed?.name === "json" ? stringify(parse(value))! : value)

/** How stored values are shown to one reader. */
export interface Lens {
  readonly type: (attribute: Attribute) => ValueType
  readonly value: (attribute: Attribute, value: Value) => Value
}

export const MASKING: Lens = {
  type: ({ type }) => type,
  value: (attribute, value) => (value !== null && isVault(attribute) ? MASK : value)
}

export const revealing = (cipher: Cipher, domain: DomainRef): Lens => ({
  type: writtenType,
  value: (attribute, value) => {
    if (value === null || !isVault(attribute)) return value
    const text = cipher.open(contextOf(domain, attribute), value)
    if (text === undefined) throw new Error(`a stored value of ${attribute.name} was altered, and does not decrypt`)
    return text
  }
})

/** A whole Record as JSON, as a Conflict about its removal keeps it. */
export const recordThrough = (lens: Lens, kind: Kind, json: Value): Value => {
  const sealed = kind.attributes.filter(isVault)
  if (json === null || sealed.length === 0) return json
  const members = parse(json) as Record<string, unknown>
  for (const attribute of sealed.filter(({ name }) => Object.hasOwn(members, name))) {
    const value = lens.value(attribute, members[attribute.name] as string)!
    members[attribute.name] = parse(jsonWriter(lens.type(attribute))(value))
  }
  return stringify(members)!
}
