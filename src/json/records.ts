import { adviceAt, syntaxErrorAt } from "./syntax.js"
import { below, isObject, type JsonObject, MAX_DEPTH, parseExactly } from "./values.js"

/** As many as a CSV header may have. */
export const MAX_COLUMNS = 16_000

/** `isBranch` marks an object whose members are visited next, as columns of their own. */
export type Visitor = (column: string, value: unknown, isBranch: boolean) => void

const walk = (object: JsonObject, separator: string | undefined, visit: Visitor, prefix: string, depth: number) => {
  for (const key in object) {
    const value = object[key]
    const column = prefix + key
    const isBranch = separator !== undefined && isObject(value)
    visit(column, value, isBranch)
    if (isBranch) walk(value, separator, visit, column + separator, below(depth))
  }
}

/** Parses one record and visits its columns. Gives the reason, without any of the text, when it is no record. */
export const visitRecord = (text: string, separator: string | undefined, visit: Visitor): string | undefined => {
  try {
    const record = parseExactly(text)
    if (!isObject(record)) return 'The record is not an object such as {"id": 1}. Correct it, or remove it'
    walk(record, separator, visit, "", 0)
    return undefined
  } catch (error) {
    if (error instanceof RangeError) {
      return `The record is nested more than ${MAX_DEPTH} levels deep. Flatten it upstream`
    }
    const at = syntaxErrorAt(text)
    if (at === undefined) throw error
    return `The line is not valid JSON${Number.isNaN(at) ? "" : ` at character ${at + 1}`}. ${adviceAt(text, at)}`
  }
}
