import * as Either from "effect/Either"
import { NotFound } from "../schema/lookup.js"
import { keyAttributes, type Kind } from "../schema/model.js"
import { jsonWriter, type Value } from "../values/encodings.js"
import { readList } from "../values/json.js"
import { keyEncoder } from "../values/keys.js"
import { Misfit } from "../values/Misfit.js"
import { parserFor } from "../values/parsers.js"

/** The canonical parts of a key as a person types it. */
export const typedKeyParts = (kind: Kind, typed: string): Either.Either<Array<string>, NotFound> => {
  const attributes = keyAttributes(kind)
  const refused = (message: string) => Either.left(new NotFound({ message }))
  const texts = attributes.length === 1 ? [typed] : readList(typed)
  if (texts instanceof Misfit || texts.length !== attributes.length) {
    return refused(
      `A key of ${kind.name} has ${attributes.length} parts. Give it as a JSON array: ${JSON.stringify(attributes.map(({ name }) => name))}.`
    )
  }
  const parts: Array<string> = []
  for (const [index, { name, type }] of attributes.entries()) {
    const part = parserFor(type, { exactText: true })(texts[index] ?? "")
    if (part instanceof Misfit) {
      return refused(`No ${kind.name} can have this ${name}: ${part.about(texts[index] ?? "").replace(/\. .*/, "")}.`)
    }
    parts.push(part)
  }
  return parts.includes("") ? refused(`A key of ${kind.name} cannot be empty.`) : Either.right(parts)
}

export const storedKey = (kind: Kind, parts: ReadonlyArray<string>): string =>
  keyEncoder(keyAttributes(kind).map(({ type }) => type))(parts)

/** The stored keys that a typed key may mean: as it was typed, which `exact_text` keeps, and as NFC. */
export const storedKeysFor = (kind: Kind, typed: string): Either.Either<Array<string>, NotFound> =>
  Either.map(typedKeyParts(kind, typed), (parts) => [
    ...new Set([storedKey(kind, parts), storedKey(kind, parts).normalize("NFC")])
  ])

/** A key as a person types it, from its canonical parts. */
export const keyLabel = (kind: Kind, parts: ReadonlyArray<string>): string =>
  parts.length === 1
    ? parts[0]!
    : `[${keyAttributes(kind)
        .map(({ type }, part) => jsonWriter(type)(parts[part]!))
        .join(",")}]`

export const labelOf = (kind: Kind, values: ReadonlyArray<Value>): string =>
  keyLabel(
    kind,
    keyAttributes(kind).map((attribute) => values[kind.attributes.indexOf(attribute)]!)
  )
