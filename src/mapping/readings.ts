import { compileExpression } from "../expressions/evaluation.js"
import type { ExpressionLimits } from "../expressions/limits.js"
import type { Value } from "../values/encodings.js"
import type { Conventions } from "../values/parsers.js"
import type { ValueType } from "../values/types.js"
import type { Reading } from "./definition.js"
import { type Cells, compileReading, Rejection } from "./transforms.js"

/** What an open input adds to a plan. */
export interface InputLayout {
  readonly positionOf: (column: string) => number
  readonly jsonPositions?: ReadonlyMap<string, number> | undefined
  readonly types?: ReadonlyMap<string, ValueType> | undefined
  readonly limits: ExpressionLimits
}

/** As its plain text, the JSON string "123" would become a number. */
export const takesJsonText = ({ column, transforms }: Reading, type: ValueType): boolean =>
  column !== undefined && type.name === "json" && transforms.length === 0

/** Compiles the way from a row's cells, through a column or an expression, to a value of `type`. */
export const compileCellReading = (
  reading: Reading,
  type: ValueType,
  conventions: Conventions,
  { jsonPositions, limits, positionOf, types }: InputLayout
): ((cells: Cells) => Value | Rejection) => {
  const { column, expression, transforms } = reading
  const read = compileReading(transforms, type, { column, conventions, positionOf })
  if (expression === undefined) {
    if (column === undefined) return (cells) => read("", cells)
    const jsonPosition = takesJsonText(reading, type) ? jsonPositions?.get(column) : undefined
    const position = positionOf(column)
    return jsonPosition === undefined
      ? (cells) => read(cells[position]!, cells)
      : (cells) => (cells[jsonPosition] === "null" ? null : read(cells[jsonPosition]!, cells))
  }
  const evaluate = compileExpression(expression, {
    limits,
    conventions,
    target: transforms.length === 0 ? type : undefined,
    stringsHoldJson: !jsonPositions?.size,
    variable: (name) =>
      jsonPositions?.has(name)
        ? { position: jsonPositions.get(name)!, type: { name: "json" } }
        : { position: positionOf(name), type: types?.get(name) ?? { name: "string" } }
  })
  const readTyped = compileReading(transforms, type, {
    column,
    conventions: { ...conventions, decimalSeparator: "." },
    positionOf
  })
  return (cells) => {
    const result = evaluate(cells)
    return result instanceof Rejection ? result : (result.isString ? read : readTyped)(result.text, cells)
  }
}
