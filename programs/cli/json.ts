import type * as Effect from "effect/Effect"
import { jsonWriter, type Value } from "../../src/values/encodings.js"
import type { ValueType } from "../../src/values/types.js"
import { write } from "./output.js"

/** JSON text to embed as it is. A JavaScript number could not carry a 64-bit integer there. */
class Verbatim {
  constructor(readonly text: string) {}
}

export const jsonValue = (type: ValueType, value: Value): unknown =>
  value === null ? null : new Verbatim(jsonWriter(type)(value))

const stringify = (value: unknown): string => {
  if (value instanceof Verbatim) return value.text
  if (Array.isArray(value)) return `[${value.map(stringify).join(",")}]`
  if (typeof value !== "object" || value === null) return JSON.stringify(value)
  const members = Object.entries(value).filter(([, member]) => member !== undefined)
  return `{${members.map(([name, member]) => `${JSON.stringify(name)}:${stringify(member)}`).join(",")}}`
}

export const printJson = (document: unknown): Effect.Effect<void> => write(`${stringify(document)}\n`)
