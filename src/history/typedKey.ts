import * as Either from "effect/Either"
import { NotFound } from "../schema/lookup.js"
import { keyAttributes, type Kind } from "../schema/model.js"
import { readList } from "../values/json.js"
import { keyEncoder } from "../values/keys.js"
import { Misfit } from "../values/Misfit.js"
import { parserFor } from "../values/parsers.js"

/** The stored keys that a typed key may mean: as it was typed, which `exact_text` keeps, and as NFC. */
export const storedKeysFor = (kind: Kind, typed: string): Either.Either<Array<string>, NotFound> => {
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
  const key = keyEncoder(attributes.map(({ type }) => type))(parts)
  return Either.right([...new Set([key, key.normalize("NFC")])])
}
