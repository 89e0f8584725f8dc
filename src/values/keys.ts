/**
 * A Record's stored key is one text whose byte order is the order of its typed parts, so that a single index
 * serves look-ups and listings: 9 comes before 10, and the parts of a composite key compare one by one.
 */
import type { ValueType } from "./types.js"

/** A B-tree entry holds about 2,700 bytes. This leaves room for the entry's own header. */
export const MAX_INDEXED_BYTES = 2600

export const fitsIndex = (text: string): boolean =>
  text.length * 3 <= MAX_INDEXED_BYTES || Buffer.byteLength(text) <= MAX_INDEXED_BYTES

/** Floats, JSON, arrays and durations have no single order, or several spellings of one value. */
export const canBeKey = (type: ValueType): boolean => !["float", "json", "array", "duration"].includes(type.name)

// The count of whole digits comes first, as one letter, or as `z` and four digits when it is large.
const magnitude = (digits: string): string => {
  const point = digits.indexOf(".")
  const count = point < 0 ? digits.length : point
  return (count < 26 ? String.fromCharCode(96 + count) : `z${String(count).padStart(4, "0")}`) + digits
}

const mirrored = (character: string): string =>
  character === "." ? "." : String.fromCharCode((character <= "9" ? 48 + 57 : 97 + 122) - character.charCodeAt(0))

const sortableNumber = (text: string): string =>
  text.startsWith("-") ? `-${Array.from(magnitude(text.slice(1)), mirrored).join("")}` : magnitude(text)

const SEPARATOR = "\x01"
const ESCAPE = "\x02"

const escapedPart = (text: string): string =>
  text.includes(SEPARATOR) || text.includes(ESCAPE)
    ? text.replaceAll(ESCAPE, ESCAPE + "b").replaceAll(SEPARATOR, ESCAPE + "a")
    : text

/** Gives the stored key from the canonical texts of its parts, which are the first entries of `parts`. */
export const keyEncoder = (types: ReadonlyArray<ValueType>): ((parts: ReadonlyArray<string>) => string) => {
  const encoders = types.map(({ name }) =>
    name === "integer" || name === "decimal" ? sortableNumber : types.length > 1 ? escapedPart : (text: string) => text
  )
  const first = encoders[0]!
  return (parts) => {
    let key = first(parts[0]!)
    for (let index = 1; index < encoders.length; index++) key += SEPARATOR + encoders[index]!(parts[index]!)
    return key
  }
}

/** The type of a key as users type and see it: its one part's, or a JSON array of its parts. */
export const keyType = (parts: ReadonlyArray<ValueType>): ValueType =>
  parts.length === 1 ? parts[0]! : { name: "tuple", parts }
