import type { parse } from "@bufbuild/cel"
import { messageOf } from "../text/phrases.js"
import { Misfit } from "../values/Misfit.js"
import { parseFloat64 } from "../values/numbers.js"
import { cel } from "./library.js"

type Parsed = ReturnType<typeof parse>
type Node = NonNullable<Parsed["expr"]>
type Call = Extract<Node["exprKind"], { case: "callExpr" }>["value"]

/** Charges for one round of a comprehension. No expression can spell its name. */
export const STEP = "@step"

export const variableName = (input: number): string => `@${input}`

export interface Syntax {
  /** Each input is a variable here, named by its place in `inputs`, and each comprehension calls `STEP`. */
  readonly tree: Node
  /** The columns or Attributes that it reads. */
  readonly inputs: ReadonlyArray<string>
  readonly functions: ReadonlySet<string>
  readonly patterns: ReadonlyArray<string>
  readonly depth: number
}

const TYPE_NAMES = /^(bool|bytes|double|int|list|map|null_type|string|type|uint)$/
const COMPUTED = 'Name each column that it reads, as in row.price or row["Legal name"]'

const node = (exprKind: Node["exprKind"]): Node => ({ $typeName: "cel.expr.Expr", id: 0n, exprKind })
const variable = (name: string): Node => node({ case: "identExpr", value: { $typeName: "cel.expr.Expr.Ident", name } })
const call = (name: string, ...args: Array<Node>): Node =>
  node({ case: "callExpr", value: { $typeName: "cel.expr.Expr.Call", function: name, args } })
const constant = (constantKind: Extract<Node["exprKind"], { case: "constExpr" }>["value"]["constantKind"]): Node =>
  node({ case: "constExpr", value: { $typeName: "cel.expr.Constant", constantKind } })

const nameOf = (of: Node | undefined): string | undefined =>
  of?.exprKind.case === "identExpr" ? of.exprKind.value.name : undefined

const literalText = (of: Node | undefined, otherwise: string): string => {
  if (of?.exprKind.case === "constExpr" && of.exprKind.value.constantKind.case === "stringValue") {
    return of.exprKind.value.constantKind.value
  }
  throw new Error(otherwise)
}

const checkNumber = (text: string, { sourceInfo }: Parsed, { exprKind, id }: Node): void => {
  const { case: type, value } = exprKind.case === "constExpr" ? exprKind.value.constantKind : exprKind
  if (typeof value === "bigint" && value !== BigInt[type === "int64Value" ? "asIntN" : "asUintN"](64, value)) {
    throw new Error(`${value} does not fit 64 bits`)
  }
  if (type !== "doubleValue") return
  const numeral = /[\d.]+(e[-+]?\d+)?/i.exec(text.slice(sourceInfo?.positions[String(id)]))![0]
  if (parseFloat64(numeral) instanceof Misfit) throw new Error(`A double cannot hold ${numeral}. Use fewer digits`)
}

const analyse = (text: string): Syntax => {
  const parsed = cel().parse(text)
  const [inputs, patterns, functions] = [new Array<string>(), new Array<string>(), new Set<string>()]
  const comparesTypes = /\btype\s*\(/.test(text)
  let [depth, nodes] = [0, 0]
  const input = (name: string): Node =>
    variable(variableName(inputs.includes(name) ? inputs.indexOf(name) : inputs.push(name) - 1))
  const isPresent = (name: string): Node => call("_!=_", input(name), constant({ case: "nullValue", value: 0 }))

  const rewrite = (at: Node, bound: ReadonlyArray<string>, level: number): Node => {
    depth = Math.max(depth, level)
    nodes++
    const inner = (child: Node | undefined, ...more: Array<string>) => rewrite(child!, [...bound, ...more], level + 1)
    const isRow = (child: Node | undefined) => nameOf(child) === "row" && !bound.includes("row")
    const rewriteCall = (value: Call): Node => {
      const [first, second] = value.args
      if (value.function === "_[_]" && isRow(first)) return input(literalText(second, COMPUTED))
      if (value.function === "@in" && isRow(second)) return isPresent(literalText(first, COMPUTED))
      if (value.function === "matches") {
        patterns.push(literalText(value.args.at(-1), "Write the pattern of matches as one quoted text"))
      }
      const isQualified = value.function === "quote" && nameOf(value.target) === "strings"
      functions.add(isQualified ? "strings.quote" : value.function)
      if (value.target !== undefined && !isQualified) value.target = inner(value.target)
      value.args = value.args.map((argument) => inner(argument))
      return at
    }

    const { case: kind, value } = at.exprKind
    if (kind === "callExpr") return rewriteCall(value)
    if (kind === "identExpr") {
      if (isRow(at)) throw new Error(COMPUTED)
      return bound.includes(value.name) || (comparesTypes && TYPE_NAMES.test(value.name)) ? at : input(value.name)
    }
    if (kind === "selectExpr") {
      if (isRow(value.operand)) return value.testOnly ? isPresent(value.field) : input(value.field)
      value.operand = inner(value.operand)
    } else if (kind === "listExpr") value.elements = value.elements.map((element) => inner(element))
    else if (kind === "structExpr") {
      if (value.messageName !== "") throw new Error("There are no message types. Write a map, as in {'a': 1}")
      for (const entry of value.entries) {
        if (entry.keyKind.case === "mapKey") entry.keyKind.value = inner(entry.keyKind.value)
        entry.value = inner(entry.value)
      }
    } else if (kind === "comprehensionExpr") {
      // A call is charged for its arguments, so this one pays for the range even when the loop ends early.
      value.iterRange = call("dyn", inner(value.iterRange))
      const before = nodes
      value.loopStep = inner(value.loopStep, value.accuVar, value.iterVar)
      const cost = constant({ case: "doubleValue", value: nodes - before })
      value.loopCondition = call(STEP, value.loopCondition!, cost)
    } else checkNumber(text, parsed, at)
    return at
  }
  return { tree: rewrite(parsed.expr, [], 1), inputs, functions, patterns, depth }
}

const known = new Map<string, Syntax | string>()

/** The expression, parsed once for each process, or a sentence on what is wrong with it. */
export const readExpression = (text: string): Syntax | string => {
  if (!known.has(text)) {
    try {
      known.set(text, analyse(text))
    } catch (error) {
      const reason = messageOf(error).replace(/^<input>:(\d+):(\d+): /, "This is not CEL. At its line $1, column $2: ")
      known.set(text, error instanceof RangeError ? "The expression is nested too deeply." : `${reason}.`)
    }
  }
  return known.get(text)!
}

/** The columns or Attributes that an expression reads. One that does not parse reads none. */
export const inputsOf = (text: string | undefined): ReadonlyArray<string> => {
  const syntax = text === undefined ? undefined : readExpression(text)
  return typeof syntax === "object" ? syntax.inputs : []
}
