import * as Either from "effect/Either"
import { linkValue } from "../schema/links.js"
import type { Value } from "../values/encodings.js"
import { Misfit } from "../values/Misfit.js"
import { parseAnyDecimal } from "../values/numbers.js"
import { type Conventions, parserFor } from "../values/parsers.js"
import { strptime } from "../values/strptime.js"
import type { ValueType } from "../values/types.js"
import type { Transform } from "./definition.js"

export type Cells = ReadonlyArray<string>

/** One transform, compiled. The empty text stands for an absent value. */
type Step = (text: string, cells: Cells) => string | Misfit

export interface StepContext {
  /** The column that the Attribute reads, if any. */
  readonly column: string | undefined
  readonly positionOf: (column: string) => number
  readonly conventions: Conventions
}

const HALF_A_KEY = new Misfit("is only part of a Link's key. Fill in all of its columns, or none")

const whenPresent =
  (step: (text: string) => string | Misfit): Step =>
  (text) =>
    text === "" ? text : step(text)

/** Whether what comes out is spelled the schema's way, whatever decimal separator the file has. */
export const leavesFileSpelling = (transform: Transform): boolean =>
  transform.name === "link" ||
  transform.name === "constant" ||
  (transform.name === "map" && transform.args.default !== undefined) ||
  (transform.name === "cast" && transform.args.to !== "string")

const compileTransform = (transform: Transform, { column, conventions, positionOf }: StepContext): Step => {
  const normal = (text: string): string => (conventions.exactText ? text : text.normalize("NFC"))
  switch (transform.name) {
    case "trim":
      return (text) => text.trim()
    case "lower":
      return (text) => text.toLowerCase()
    case "upper":
      return (text) => text.toUpperCase()
    case "null_if": {
      const { value, values = [] } = transform.args
      const absent = new Set([value ?? "", ...values].map(normal))
      return (text) => (absent.has(normal(text)) ? "" : text)
    }
    case "constant":
      return () => transform.args.value ?? ""
    case "concat": {
      const { columns, separator } = transform.args
      const OWN = -1
      const listed = columns.map((name) => (name === column ? OWN : positionOf(name)))
      const positions = listed.includes(OWN) ? listed : [OWN, ...listed]
      return (text, cells) =>
        positions
          .map((position) => (position === OWN ? text : cells[position]!))
          .filter((part) => part !== "")
          .join(separator)
    }
    case "map": {
      const entries = Object.entries(transform.args.values)
      const table = new Map(entries.map(([from, to]) => [normal(from), to ?? ""]))
      const fallback: Value | undefined = transform.args.default
      return (text) => table.get(normal(text)) ?? (text === "" || fallback === undefined ? text : (fallback ?? ""))
    }
    case "link": {
      const { columns, link } = transform.args
      const [positions, parse] = [columns.map(positionOf), parserFor(link.keyType, conventions)]
      return (_, cells) => {
        const parts = positions.map((position) => cells[position]!)
        if (parts.every((part) => part === "")) return ""
        const key = parts.includes("") ? HALF_A_KEY : parse(parts.length === 1 ? parts[0]! : JSON.stringify(parts))
        return typeof key === "string" ? linkValue(link, [key])! : key
      }
    }
    case "parse_date":
      return whenPresent(Either.getOrThrow(strptime(transform.args.format)))
    case "cast": {
      const { to } = transform.args
      return whenPresent(
        to === "decimal"
          ? (text) => parseAnyDecimal(text.trim(), conventions.decimalSeparator)
          : parserFor({ name: to }, conventions)
      )
    }
  }
}

/** A misfit, with the text that did not fit: after some transforms it is no longer the cell's. */
export class Rejection {
  constructor(
    readonly misfit: Misfit,
    readonly text: string
  ) {}
}

/** Compiles the whole way from a cell's text, through the transforms, to a value of `type`. */
export const compileReading = (
  transforms: ReadonlyArray<Transform>,
  type: ValueType,
  context: StepContext
): ((text: string, cells: Cells) => Value | Rejection) => {
  let { conventions } = context
  const steps = transforms.map((transform) => {
    const step = compileTransform(transform, { ...context, conventions })
    if (leavesFileSpelling(transform)) conventions = { ...conventions, decimalSeparator: undefined }
    return step
  })
  const parse = parserFor(type, conventions)
  return (text, cells) => {
    for (let index = 0; index < steps.length; index++) {
      const result = steps[index]!(text, cells)
      if (typeof result !== "string") return new Rejection(result, text)
      text = result
    }
    if (text === "") return null
    const value = parse(text)
    // Spaces in quotes are text to a string, and an empty cell to any other type.
    return typeof value === "string" ? value : text.trim() === "" ? null : new Rejection(value, text)
  }
}
