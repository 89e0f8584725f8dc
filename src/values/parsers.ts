import { listed } from "../text/phrases.js"
import { parseDate, timestampParser } from "./dates.js"
import { parseDuration } from "./durations.js"
import { jsonWriter } from "./encodings.js"
import { parseJson, readList } from "./json.js"
import { Misfit, type Parsed } from "./Misfit.js"
import { decimalParser, type DecimalSeparator, parseFloat64, parseInteger } from "./numbers.js"
import type { ValueType } from "./types.js"

/** What a text cannot say about itself. */
export interface Conventions {
  readonly decimalSeparator?: DecimalSeparator
  readonly timeZone?: string | undefined
  /** The input has numbers of its own, so `1.000` is one and not a thousand. */
  readonly hasNumbers?: boolean | undefined
  readonly exactText?: boolean | undefined
}

export type Parser = (text: string) => Parsed

const HAS_NUL = new Misfit("holds a NUL character, which Postgres cannot store. Remove it upstream")
const HALF_A_PAIR = new Misfit("holds half of a surrogate pair, which is no character. Fix it upstream")
const NOT_BOOLEAN = new Misfit(
  "is not a boolean such as true, false, yes, no, 1 or 0. For other words, add a map transform"
)
const NOT_URI = new Misfit("is not a URI with a scheme, such as https://example.com/")

// Everything below U+0300 is NFC already, and this test is several times cheaper than normalize().
const NEEDS_CARE = /[^ -\u02ff]/

const textParser =
  (exact: boolean): Parser =>
  (text) => {
    if (!NEEDS_CARE.test(text)) return text
    return text.includes("\0") ? HAS_NUL : /\p{Cs}/u.test(text) ? HALF_A_PAIR : exact ? text : text.normalize("NFC")
  }

const parseBoolean: Parser = (text) => {
  if (text === "true" || text === "false") return text
  return /^(true|t|yes|y|on|1)$/i.test(text) ? "true" : /^(false|f|no|n|off|0)$/i.test(text) ? "false" : NOT_BOOLEAN
}

const enumParser = (values: ReadonlyArray<string>): Parser => {
  const known = new Map(values.map((value) => [value.normalize("NFC"), value]))
  const unknown = new Misfit(`is not one of ${listed(values, 20)}. Add it to the enum, or add a map transform`)
  return (text) => known.get(text) ?? known.get(text.trim().normalize("NFC")) ?? unknown
}

const listParser = (types: ReadonlyArray<ValueType>, repeats: boolean, conventions: Conventions): Parser => {
  // JSON has its own decimal point, whatever the file around it uses.
  const parsers = types.map((type) => parserFor(type, { ...conventions, decimalSeparator: undefined }))
  const writers = types.map(jsonWriter)
  return (text) => {
    const elements = readList(text)
    if (elements instanceof Misfit) return elements
    if (!repeats && (elements.length !== types.length || elements.includes(null))) {
      return new Misfit(`is not a key of ${types.length} parts`)
    }
    const written: Array<string> = []
    for (const [index, element] of elements.entries()) {
      const position = repeats ? 0 : index
      const value = element === null ? null : parsers[position]!(element)
      if (value instanceof Misfit) return new Misfit(`has an element that ${value.reason}`)
      written.push(value === null ? "null" : writers[position]!(value))
    }
    return `[${written.join(",")}]`
  }
}

/** The cast rules: from any accepted spelling of a value to its canonical text. */
export const parserFor = (type: ValueType, conventions: Conventions = {}): Parser => {
  const { decimalSeparator, exactText = false, hasNumbers = false, timeZone } = conventions
  const parseText = textParser(exactText)
  const trimmed =
    (parse: Parser): Parser =>
    (text) =>
      parse(text.trim())
  const asText =
    (parse: Parser): Parser =>
    (text) => {
      const normal = parseText(text.trim())
      return normal instanceof Misfit ? normal : parse(normal)
    }
  switch (type.name) {
    case "string":
    case "text":
      return parseText
    case "integer":
      return (text) =>
        parseInteger(hasNumbers && text.endsWith(".000") ? text.slice(0, -4) : text.trim(), decimalSeparator)
    case "decimal":
      return trimmed(decimalParser(type.precision, type.scale, decimalSeparator))
    case "float":
      return (text) => parseFloat64(text.trim(), decimalSeparator)
    case "boolean":
      return (text) => parseBoolean(text.trim())
    case "date":
      return (text) => parseDate(text.trim())
    case "timestamp":
      return trimmed(timestampParser(timeZone))
    case "duration":
      return trimmed(parseDuration)
    case "uri":
      return asText((text) => (URL.canParse(text) && !/\s/.test(text) ? text : NOT_URI))
    case "json":
      return asText(parseJson)
    case "enum":
      return enumParser(type.values)
    case "array":
      return listParser([type.of], true, conventions)
    case "tuple":
      return listParser(type.parts, false, conventions)
  }
}
