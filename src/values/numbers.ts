import { Misfit, type Parsed } from "./Misfit.js"

/** Without one, the point is `.`, and a comma counts as a thousands mark only where it can be nothing else. */
export type DecimalSeparator = "." | "," | undefined

/** `digits` times ten to the `exponent`. The digits have no leading zeros, so zero has none at all. */
export interface Numeral {
  readonly negative: boolean
  readonly digits: string
  readonly exponent: number
}

const LONGEST_NUMERAL = 2000
const EXPONENT = String.raw`(?:[eE]([+-]?\d{1,4}))?`
// Groups of two are how India writes lakhs and crores.
const numeralPattern = (point: string, mark: string): RegExp =>
  new RegExp(
    String.raw`^([-+\u2212]?)(\d*|[1-9]\d{0,2}(?:[${mark} \u00a0\u202f'’]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3}(?=\.))` +
      String.raw`(?:[${point}](\d*))?${EXPONENT}$`
  )
const WITH_POINT = numeralPattern(".", ",")
const WITH_COMMA = numeralPattern(",", ".")
const EITHER_WAY = /^[-+\u2212]?[1-9]\d{0,2},\d{3}$/

const AMBIGUOUS = new Misfit(
  'is ambiguous: its mark may stand for decimals or thousands. Set decimal_separator on the Source to "," or "."'
)
const otherSeparator = (separator: string): Misfit =>
  new Misfit(
    `has "${separator}" before its decimals. If the file does so throughout, set decimal_separator: "${separator}" on the Source`
  )

export const readNumeral = (text: string, separator: DecimalSeparator, wanted = "a number"): Numeral | Misfit => {
  if (text.length > LONGEST_NUMERAL) return new Misfit(`is not ${wanted}`)
  if (separator === undefined && EITHER_WAY.test(text)) return AMBIGUOUS
  const [own, other] = separator === "," ? [WITH_COMMA, WITH_POINT] : [WITH_POINT, WITH_COMMA]
  const [, sign = "", whole = "", fraction = "", exponent = "0"] = own.exec(text) ?? []
  if (whole === "" && fraction === "") {
    return /\d/.test(text) && !own.test(text) && other.test(text)
      ? otherSeparator(separator === "," ? "." : ",")
      : new Misfit(`is not ${wanted}`)
  }
  const digits = (whole.replace(/\D/g, "") + fraction).replace(/^0+/, "")
  return {
    negative: sign !== "" && sign !== "+" && digits !== "",
    digits,
    exponent: Number(exponent) - fraction.length
  }
}

/** The decimals that the numeral is written with, trailing zeros included. */
export const scaleOf = (numeral: Numeral): number => Math.max(0, -numeral.exponent)

export const wholeDigitsOf = ({ digits, exponent }: Numeral): number =>
  digits === "" ? 0 : Math.max(0, digits.length + exponent)

/** The numeral with exactly `scale` decimals, unless that would round it. */
const atScale = ({ digits, exponent, negative }: Numeral, scale: number): string | undefined => {
  const shift = exponent + scale
  if (shift < 0 && /[1-9]/.test(digits.slice(shift))) return undefined
  const scaled = digits === "" ? "" : shift < 0 ? digits.slice(0, shift) : digits + "0".repeat(shift)
  const padded = scaled.padStart(scale + 1, "0")
  return (negative ? "-" : "") + (scale === 0 ? padded : `${padded.slice(0, -scale)}.${padded.slice(-scale)}`)
}

const CANONICAL_INTEGER = /^(?:0|-?[1-9]\d{0,17})$/
const TOO_WIDE = new Misfit("does not fit a 64-bit integer. Make the Attribute a decimal or a string")

export const parseInteger = (text: string, separator?: DecimalSeparator): Parsed => {
  if (CANONICAL_INTEGER.test(text)) return text
  const numeral = readNumeral(text, separator, "an integer")
  if (numeral instanceof Misfit) return numeral
  if (separator === undefined && /^-?[1-9]\d{0,2}\.000$/.test(text)) return AMBIGUOUS
  const whole = atScale(numeral, 0)
  if (whole === undefined) return new Misfit("is not an integer. To keep its decimals, make the Attribute a decimal")
  return BigInt.asIntN(64, BigInt(whole)) === BigInt(whole) ? whole : TOO_WIDE
}

export const decimalParser = (
  precision: number,
  scale: number,
  separator?: DecimalSeparator
): ((text: string) => Parsed) => {
  const wholeDigits = precision - scale
  const type = `decimal(${precision},${scale})`
  const canonical =
    separator !== "," && wholeDigits > 0
      ? new RegExp(`^(?:0|-?[1-9]\\d{0,${wholeDigits - 1}})${scale > 0 ? `\\.\\d{${scale}}` : ""}$`)
      : undefined
  return (text) => {
    if (canonical?.test(text)) return text
    const numeral = readNumeral(text, separator)
    if (numeral instanceof Misfit) return numeral
    if (wholeDigitsOf(numeral) > wholeDigits) {
      return new Misfit(`is too large for ${type}. Raise the Attribute's precision`)
    }
    return atScale(numeral, scale) ?? new Misfit(`has more decimals than ${type} holds. Raise the Attribute's scale`)
  }
}

/** A decimal of any size, with the decimals that it was written with. */
export const parseAnyDecimal = (text: string, separator?: DecimalSeparator): Parsed => {
  const numeral = readNumeral(text, separator)
  return numeral instanceof Misfit ? numeral : atScale(numeral, scaleOf(numeral))!
}

const INEXACT = new Misfit("would be rounded as a float. Make the Attribute a decimal")

const NOT_FINITE = new Misfit("is not a finite number. To read it as absent, add a null_if transform")

export const parseFloat64 = (text: string, separator?: DecimalSeparator): Parsed => {
  const numeral = readNumeral(text, separator)
  if (numeral instanceof Misfit) return /^[-+]?(nan|inf|infinity)$/i.test(text) ? NOT_FINITE : numeral
  const significant = numeral.digits.replace(/0+$/, "")
  if (significant === "") return "0"
  const value = Number(`${numeral.digits}e${numeral.exponent}`)
  // A float holds the text when printing it, at its shortest or to as many digits, gives those digits back.
  const printsBack = (decimals?: number): boolean =>
    value.toExponential(decimals).replace(/\.|e.*/g, "") === significant
  if (significant.length > 100 || !(printsBack() || printsBack(significant.length - 1))) return INEXACT
  return String(numeral.negative ? -value : value)
}
