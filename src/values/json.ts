import { isLosslessNumber, parse } from "lossless-json"
import { Misfit, type Parsed } from "./Misfit.js"

const MAX_DEPTH = 100
// jsonb spells every number out, so 1e100000 would take 100 kB.
const MAX_EXPONENT = 1000
const LONGEST_NUMBER = 2000

const UNREADABLE = new Misfit("is not JSON, or gives one key two values")
const TOO_DEEP = new Misfit(`is nested more than ${MAX_DEPTH} levels deep`)
const UNSTORABLE = new Misfit("holds a NUL or half of a surrogate pair, which Postgres cannot store")
const HUGE_NUMBER = new Misfit(
  `holds a number of more than ${LONGEST_NUMBER} digits, or an exponent beyond ${MAX_EXPONENT}`
)

const misfitIn = (value: unknown, depth: number): Misfit | undefined => {
  if (typeof value === "string") return /[\0\p{Cs}]/u.test(value) ? UNSTORABLE : undefined
  if (isLosslessNumber(value)) {
    const exponent = Math.abs(Number(value.value.split(/e/i)[1] ?? 0))
    return exponent > MAX_EXPONENT || value.value.length > LONGEST_NUMBER ? HUGE_NUMBER : undefined
  }
  if (typeof value !== "object" || value === null) return undefined
  if (depth === MAX_DEPTH) return TOO_DEEP
  for (const member of Array.isArray(value) ? (value as Array<unknown>) : Object.entries(value).flat()) {
    const misfit = misfitIn(member, depth + 1)
    if (misfit !== undefined) return misfit
  }
  return undefined
}

const read = (text: string): { readonly value: unknown } | Misfit => {
  try {
    const value = parse(text)
    return misfitIn(value, 0) ?? { value }
  } catch (error) {
    return error instanceof RangeError ? TOO_DEEP : UNREADABLE
  }
}

/** Checks the text and leaves it as it is: jsonb gives it its one spelling. */
export const parseJson = (text: string): Parsed => {
  const document = read(text)
  return document instanceof Misfit ? document : text
}

const NOT_A_LIST = new Misfit('is not a JSON array of plain values, such as ["a", "b"] or [1, 2]')

/** The elements of a JSON array as text, numbers with all their digits. */
export const readList = (text: string): Array<string | null> | Misfit => {
  const document = read(text)
  if (document instanceof Misfit || !Array.isArray(document.value)) return NOT_A_LIST
  const elements: Array<string | null> = []
  for (const element of document.value as Array<unknown>) {
    if (element === null || typeof element === "string") elements.push(element)
    else if (typeof element === "boolean" || isLosslessNumber(element)) elements.push(element.toString())
    else return NOT_A_LIST
  }
  return elements
}
