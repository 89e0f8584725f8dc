import { Fault } from "../expressions/Fault.js"
import type { Value } from "../values/encodings.js"
import { parseDate, timestampParser } from "../values/dates.js"
import type { Conventions } from "../values/parsers.js"
import type { AttributeMapping, Reading } from "./definition.js"
import { compileCellReading, type InputLayout } from "./readings.js"
import { type Cells, Rejection } from "./transforms.js"

/** When a value holds in the world. An end that is null is open. */
export type Period = readonly [from: Value, to: Value]

/** By the Attribute's number. */
export type Periods = Record<number, Period>

const BACKWARDS = new Rejection(new Fault("valid_to is before valid_from. Correct one of them"), "")

export const periodEnds = ({ valid_from, valid_to }: AttributeMapping): Array<Reading> =>
  [valid_from, valid_to].filter((end) => end !== undefined)

const compileEnd = (end: Reading | undefined, conventions: Conventions, layout: InputLayout) => {
  if (end === undefined) return () => null
  const read = compileCellReading(end, { name: "string" }, conventions, layout)
  const parse = timestampParser(conventions.timeZone)
  return (cells: Cells): Value | Rejection => {
    const text = read(cells)
    if (typeof text !== "string") return text
    if (text.trim() === "") return null
    // A date starts in UTC, whatever zone the Source's times are in.
    const date = text.includes(":") ? undefined : parseDate(text.trim())
    const time = typeof date === "string" ? `${date}T00:00:00.000000Z` : parse(text.trim())
    return typeof time === "string" ? time : new Rejection(time, text)
  }
}

/** Gives undefined for a row that has neither end. */
export const compilePeriod = (
  mapping: AttributeMapping,
  conventions: Conventions,
  layout: InputLayout
): ((cells: Cells) => Period | Rejection | undefined) => {
  const readFrom = compileEnd(mapping.valid_from, conventions, layout)
  const readTo = compileEnd(mapping.valid_to, conventions, layout)
  return (cells) => {
    const [from, to] = [readFrom(cells), readTo(cells)]
    if (from instanceof Rejection) return from
    if (to instanceof Rejection) return to
    if (from === null && to === null) return undefined
    return from !== null && to !== null && to < from ? BACKWARDS : [from, to]
  }
}
