/**
 * A double stands for the decimal that it prints as, and sums and products are worked out on those decimals.
 * So 0.1 * 3 is 0.3 and 100.1 - 100 is 0.1, and it is known for certain when a result has lost digits.
 */
import { Misfit } from "../values/Misfit.js"
import { Fault, Unfit } from "./Fault.js"

type Decimal = readonly [digits: bigint, exponent: number]

export const OPERATORS = ["_+_", "_-_", "_*_", "_/_"] as const

/** Any decimal of this many digits survives a double. */
const SAFE_DIGITS = 15
/** A quotient that has not ended by then is far past what a double holds. */
const QUOTIENT_DIGITS = 40

const NOT_FINITE = new Fault("The expression divides by zero, or gives a number that is too large")
const TOO_MANY_DIGITS = new Fault(`round cannot give more than ${SAFE_DIGITS} exact digits. Ask for fewer decimals`)
export const NO_DOUBLE = new Misfit(
  "has more digits than a double holds. Map it by column, or work on it as an integer or as text"
)

const decimalOf = (value: number): Decimal => {
  const [mantissa = "", exponent = "0"] = String(value).split("e")
  const [whole = "", fraction = ""] = mantissa.split(".")
  return [BigInt(whole + fraction), Number(exponent) - fraction.length]
}

const scaled = ([digits, exponent]: Decimal, to: number): bigint => digits * 10n ** BigInt(exponent - to)

const sum = (left: Decimal, right: Decimal): Decimal => {
  const exponent = Math.min(left[1], right[1])
  return [scaled(left, exponent) + scaled(right, exponent), exponent]
}

const product = (left: Decimal, right: Decimal): Decimal => [left[0] * right[0], left[1] + right[1]]

const isEqual = (left: Decimal, right: Decimal): boolean => sum(left, [-right[0], right[1]])[0] === 0n

const nearest = ([digits, exponent]: Decimal): number => {
  const value = Number(`${digits}e${exponent}`)
  if (!Number.isFinite(value)) throw new Unfit(NOT_FINITE)
  return value
}

export const exactDouble = (integer: bigint): number => {
  const value = Number(integer)
  if (!isEqual(decimalOf(value), [integer, 0])) throw new Unfit(NO_DOUBLE, String(integer))
  return value
}

/** Keeps, for one evaluation, the doubles that only approximate what was asked for. */
export class Arithmetic {
  readonly inexact = new Set<number>()
  hasDroppedRemainder = false

  reset(): void {
    if (this.inexact.size > 0) this.inexact.clear()
    this.hasDroppedRemainder = false
  }

  divideIntegers(left: bigint, right: bigint): bigint {
    if (right === 0n || left / right === 2n ** 63n) throw new Unfit(NOT_FINITE)
    this.hasDroppedRemainder ||= left % right !== 0n
    return left / right
  }

  apply(operator: (typeof OPERATORS)[number], left: number, right: number): number {
    if (operator === "_/_" && right === 0) throw new Unfit(NOT_FINITE)
    const [a, b] = [decimalOf(left), decimalOf(operator === "_-_" ? -right : right)]
    const result: Decimal =
      operator === "_/_"
        ? [scaled(a, a[1] - QUOTIENT_DIGITS) / b[0], a[1] - b[1] - QUOTIENT_DIGITS]
        : operator === "_*_"
          ? product(a, b)
          : sum(a, b)
    const value = nearest(result)
    const isExact = operator === "_/_" ? isEqual(product(decimalOf(value), b), a) : isEqual(decimalOf(value), result)
    if (!isExact || this.inexact.has(left) || this.inexact.has(right)) this.inexact.add(value)
    return value
  }

  negate(value: number): number {
    if (this.inexact.has(value)) this.inexact.add(-value)
    return -value
  }

  /** Halves go away from zero, as in SQL. */
  round(value: number, decimals: number): number {
    const [digits, exponent] = decimalOf(value)
    if (this.inexact.has(value) && Math.abs(value) >= 10 ** (SAFE_DIGITS - decimals)) throw new Unfit(TOO_MANY_DIGITS)
    let rounded = value
    if (exponent < -decimals) {
      // No double has digits further than this from the point.
      const unit = 10n ** BigInt(Math.min(-decimals - exponent, 700))
      rounded = nearest([(digits + (digits < 0n ? -unit : unit) / 2n) / unit, -decimals])
    }
    this.inexact.delete(rounded)
    return rounded
  }
}
