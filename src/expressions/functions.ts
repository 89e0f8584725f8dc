import type { CelEnv, CelFunc, CelList } from "@bufbuild/cel"
import type { RE2JS } from "@bufbuild/re2"
import { Misfit } from "../values/Misfit.js"
import { parseFloat64, readNumeral } from "../values/numbers.js"
import { type Conventions, parserFor } from "../values/parsers.js"
import { type Arithmetic, exactDouble, NO_DOUBLE, OPERATORS } from "./arithmetic.js"
import { orUnfit, Unfit } from "./Fault.js"
import { cel } from "./library.js"
import { STEP } from "./syntax.js"
import { timeFunctions } from "./times.js"

const compiled = new Map<string, RE2JS>()

/** Patterns are literals of a schema, so there are few. Throws for one that is not RE2. */
export const patternOf = (text: string): RE2JS =>
  compiled.get(text) ?? compiled.set(text, cel().RE2JS.compile(text)).get(text)!

export const doubleOf = (text: string, { decimalSeparator }: Conventions): number => {
  const numeral = readNumeral(text.trim(), decimalSeparator)
  const value = parseFloat64(text.trim(), decimalSeparator)
  if (value instanceof Misfit) throw new Unfit(numeral instanceof Misfit ? numeral : NO_DOUBLE, text)
  return Number(value)
}

/** The library's own would read "abc" as NaN, " " as 0, and round long numbers. */
const conversions = (conventions: Conventions): Array<CelFunc> => {
  const { celFunc, CelScalar } = cel()
  const { BOOL, DOUBLE, INT, STRING, UINT } = CelScalar
  const [integer, boolean] = [parserFor({ name: "integer" }, conventions), parserFor({ name: "boolean" })]
  return [
    celFunc("int", [STRING], INT, (text) => BigInt(orUnfit(integer(text), text))),
    celFunc("bool", [STRING], BOOL, (text) => orUnfit(boolean(text), text) === "true"),
    celFunc("double", [STRING], DOUBLE, (text) => doubleOf(text, conventions)),
    celFunc("double", [INT], DOUBLE, exactDouble),
    celFunc("double", [UINT], DOUBLE, ({ value }) => exactDouble(value))
  ]
}

const numbers = (arithmetic: Arithmetic): Array<CelFunc> => {
  const { celFunc, CelScalar } = cel()
  const { DOUBLE, INT } = CelScalar
  const asDouble = (value: number | bigint) => (typeof value === "bigint" ? exactDouble(value) : value)
  const round = (value: number | bigint, decimals = 0n) => arithmetic.round(asDouble(value), Number(decimals))
  return [
    // Standard CEL has no mixed operands. But a JSON column is an int in one row and a double in the next.
    ...OPERATORS.flatMap((operator) => {
      const apply = (left: number | bigint, right: number | bigint) =>
        arithmetic.apply(operator, asDouble(left), asDouble(right))
      return [
        celFunc(operator, [DOUBLE, DOUBLE], DOUBLE, apply),
        celFunc(operator, [DOUBLE, INT], DOUBLE, apply),
        celFunc(operator, [INT, DOUBLE], DOUBLE, apply)
      ]
    }),
    celFunc("_/_", [INT, INT], INT, (left, right) => arithmetic.divideIntegers(left, right)),
    celFunc("-_", [DOUBLE], DOUBLE, (value) => arithmetic.negate(value)),
    ...[DOUBLE, INT].flatMap((type) => [
      celFunc("round", [type], DOUBLE, round),
      celFunc("round", [type, INT], DOUBLE, round)
    ])
  ]
}

/** The library's own take quadratic time, compile a pattern at each call, or nest one list in the next. */
const cheaperForms = (): Array<CelFunc> => {
  const { celFunc, celMethod, CelScalar, listType } = cel()
  const { BOOL, DYN, INT, STRING } = CelScalar
  const LIST = listType(DYN)
  function replace(this: string, old: string, replacement: string, most = -1n) {
    let count = 0n
    return this.replaceAll(old, () => (most < 0n || count++ < most ? replacement : old))
  }
  const joined = (left: CelList, right: CelList) => [...left, ...right]
  return [
    celMethod("replace", STRING, [STRING, STRING], STRING, replace),
    celMethod("replace", STRING, [STRING, STRING, INT], STRING, replace),
    celMethod("matches", STRING, [STRING], BOOL, function (pattern) {
      return patternOf(pattern).test(this)
    }),
    celFunc("matches", [STRING, STRING], BOOL, (text, pattern) => patternOf(pattern).test(text)),
    celFunc("_+_", [LIST, LIST], LIST, joined)
  ]
}

/** Standard CEL and its string functions, with conversions that read text as a sync does. */
export const environmentFor = (conventions: Conventions, arithmetic: Arithmetic): CelEnv => {
  const { celEnv, celFunc, CelScalar, strings } = cel()
  return celEnv({
    funcs: [
      ...strings,
      ...conversions(conventions),
      ...numbers(arithmetic),
      ...timeFunctions(conventions.timeZone),
      ...cheaperForms(),
      celFunc(STEP, [CelScalar.DYN, CelScalar.DOUBLE], CelScalar.DYN, (condition) => condition)
    ]
  })
}
