/** JSON values whose numbers are spelled as they were written. */
import { isLosslessNumber, parse } from "lossless-json"

export type JsonObject = Readonly<Record<string, unknown>>

export const MAX_DEPTH = 100

/**
 * A number that a double would not print back: one with an exponent, 16 digits, a last decimal of 0, or six zeros after
 * the point, and -0. Text in a string can match too, which costs only time.
 */
const FRAGILE_NUMBER =
  /(?:^|[:,[])[ \t\r\n]*(?:-0|-?(?:[\d.]{16,}|\d+\.\d*0|0\.000000\d+|[\d.]+[eE][-+]?\d+))[ \t\r\n]*(?:[,\]}]|$)/

/** Throws on what is not JSON. Of a key that is given twice the last value counts. lossless-json is three times slower. */
export const parseExactly = (text: string): unknown =>
  FRAGILE_NUMBER.test(text) ? parse(text, null, { onDuplicateKey: ({ newValue }) => newValue }) : JSON.parse(text)

export const isNested = (value: unknown): value is object =>
  typeof value === "object" && value !== null && !isLosslessNumber(value)

export const isObject = (value: unknown): value is JsonObject => isNested(value) && !Array.isArray(value)

/** The depth of a value's members. It throws the error that a parser gives when it runs out of stack. */
export const below = (depth: number): number => {
  if (depth >= MAX_DEPTH) throw new RangeError()
  return depth + 1
}

/** Without spaces, and with the keys in order, so that one value has one text. */
export const canonicalJson = (value: unknown, depth = 0): string => {
  if (!isNested(value)) return typeof value === "string" ? JSON.stringify(value) : String(value)
  const inner = below(depth)
  if (!isObject(value)) return `[${(value as Array<unknown>).map((item) => canonicalJson(item, inner)).join(",")}]`
  const members = Object.keys(value)
    .sort()
    .map((key) => `${JSON.stringify(key)}:${canonicalJson(value[key], inner)}`)
  return `{${members.join(",")}}`
}

export const cellOf = (value: unknown): string =>
  typeof value === "string" ? value : value === null ? "" : canonicalJson(value)
