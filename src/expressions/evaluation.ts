import type { CelError, CelInput } from "@bufbuild/cel"
import { type Cells, Rejection } from "../mapping/transforms.js"
import { grouped, listed } from "../text/phrases.js"
import type { Conventions } from "../values/parsers.js"
import type { ValueType } from "../values/types.js"
import { Arithmetic } from "./arithmetic.js"
import { Fault, Unfit } from "./Fault.js"
import { environmentFor } from "./functions.js"
import { cel } from "./library.js"
import type { ExpressionLimits } from "./limits.js"
import { Meter } from "./Meter.js"
import { readExpression, type Syntax, variableName } from "./syntax.js"
import { cellText, jsonText, variableReader } from "./values.js"

/** Where an input's text is among the cells, and what it holds. */
export interface Variable {
  readonly position: number
  readonly type: ValueType
}

export interface Evaluation {
  readonly limits: ExpressionLimits
  readonly conventions: Conventions
  readonly variable: (name: string) => Variable
  /** What the result is to become, unless transforms come first. */
  readonly target: ValueType | undefined
  /** A string result is JSON text already, as a CSV cell would be. */
  readonly stringsHoldJson: boolean
}

export interface Result {
  readonly text: string
  /** It was a string, which may be spelled as the file spells numbers. */
  readonly isString: boolean
}

/** The expression needed an input that has no value. */
export class AbsentInput extends Fault {}

const ROUNDED = new Fault(
  "The expression gives a number with more digits than a double holds. Say how to round it, as in round(a / b, 2)"
)

// Whether a JSON number is an int depends on the row, so `price / 2` would cut some rows and not others.
const TRUNCATED = new Fault("The expression divides two integers, and drops the remainder. Write double(a) / b")

// The library's other messages can quote a value, so none of them is passed on.
const EXPLANATIONS: ReadonlyArray<readonly [RegExp, string]> = [
  [/ by zero$/, "divides by zero"],
  [/^u?int overflow/, "gives an integer that does not fit 64 bits"],
  [/^field not found/, "reads a key that is not there. Test for it with has()"],
  [/^index .* out of bounds/, "reads past the end of a list or a text"],
  [/^(timestamp|duration) out of range/, "gives a time that is out of range"],
  [/^Failed to parse duration/, 'needs a duration such as "1h30m"']
]

const explain = (error: CelError, absent: ReadonlyArray<string>): Rejection => {
  const { cause, message } = error
  if (cause instanceof Unfit) return new Rejection(cause.misfit, cause.text)
  const mismatch = /^(?:found no matching overload for '?(\S+?)'? applied to '([\w.,() ]*)'|type mismatch: .*)$/.exec(
    message
  )
  if (
    absent.length > 0 &&
    (mismatch === null ? /^(field not found|index )/.test(message) : message.includes("null_type"))
  ) {
    const reason = `The expression needs ${listed(absent)}, which has no value. Test for that, as in row[${JSON.stringify(absent[0])}] != null ? … : null`
    return new Rejection(new AbsentInput(reason), "")
  }
  const reason =
    mismatch?.[1] === undefined
      ? (EXPLANATIONS.find(([pattern]) => pattern.test(message))?.[1] ?? "gives a function a value that it cannot use")
      : `applies ${mismatch[1].replace(/[_@]/g, "")} to ${mismatch[2]}. Convert with int(), double() or string()`
  return new Rejection(new Fault(`The expression ${reason}`), "")
}

/** Compiles an expression that a schema's check has passed. */
export const compileExpression = (
  expression: string,
  { conventions, limits, stringsHoldJson, target, variable }: Evaluation
): ((cells: Cells) => Result | Rejection) => {
  const { inputs, tree } = readExpression(expression) as Syntax
  const [arithmetic, meter] = [new Arithmetic(), new Meter(limits.max_cost)]
  const evaluate = cel().plan(meter.metering(environmentFor(conventions, arithmetic)), tree)
  const variables = inputs.map(variable).map(({ position, type }, index) => ({
    name: variableName(index),
    position,
    read: variableReader(type, conventions)
  }))
  const element = target?.name === "array" ? target.of.name : target?.name
  const [mayApproximate, hasDecimals] = [element === "float", element === "float" || element === "decimal"]
  const onDouble = (value: number): void => {
    if (!mayApproximate && arithmetic.inexact.has(value)) throw new Unfit(ROUNDED)
  }
  const tooLarge = new Fault(
    `The expression gives more than ${grouped(limits.max_result_bytes)} bytes. Raise schema.expression_limits.max_result_bytes`
  )
  const bindings: Record<string, CelInput | CelError> = {}

  return (cells) => {
    for (const { name, position, read } of variables) bindings[name] = read(cells[position] ?? "")
    meter.reset()
    arithmetic.reset()
    const value = evaluate(bindings as Record<string, CelInput>)
    if (cel().isCelError(value)) {
      return explain(
        value,
        inputs.filter((_, index) => bindings[variables[index]!.name] === null)
      )
    }
    if (hasDecimals && arithmetic.hasDroppedRemainder) return new Rejection(TRUNCATED, "")
    try {
      if (typeof value === "object") meter.weigh(value)
      const isString = typeof value === "string"
      const asJson = target?.name === "json" && value !== null && !(isString && stringsHoldJson)
      const text = (asJson ? jsonText : cellText)(value, onDouble)
      return Buffer.byteLength(text) > limits.max_result_bytes ? new Rejection(tooLarge, "") : { text, isString }
    } catch (error) {
      return explain(cel().celError(error), [])
    }
  }
}
