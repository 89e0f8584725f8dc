import { Misfit } from "../values/Misfit.js"
import { parseFloat64, parseInteger, readNumeral, scaleOf, wholeDigitsOf } from "../values/numbers.js"
import type { ScalarType } from "../values/types.js"

const PRECISION = 38
const SMALL_INTEGER = /^(?:0|-?[1-9]\d{0,14})$/
// Numbers to a parser, but more likely codes or phone numbers, which would not come back as they were written.
const LIKELY_A_CODE = /^\+|^-?0\d|^\d+e\d+$|[.,]$|^-0$/i

/** What a column's cells would be as numbers, under one decimal separator. */
export class NumberEvidence {
  fits = true
  withDecimals = 0
  withThousandsMarks = 0
  private scale = 0
  private wholeDigits = 0
  private fitsInteger = true
  private fitsFloat = true

  constructor(private readonly separator: "." | ",") {}

  add(text: string): void {
    if (!this.fits) return
    if (SMALL_INTEGER.test(text)) {
      this.wholeDigits = Math.max(this.wholeDigits, text.length)
      return
    }
    const numeral = LIKELY_A_CODE.test(text) ? undefined : readNumeral(text, this.separator)
    if (numeral === undefined || numeral instanceof Misfit) {
      this.fits = false
      return
    }
    if (text.includes(this.separator)) this.withDecimals++
    if (/\d[^\de]\d/i.test(text.split(this.separator)[0]!)) this.withThousandsMarks++
    this.scale = Math.max(this.scale, scaleOf(numeral))
    this.wholeDigits = Math.max(this.wholeDigits, wholeDigitsOf(numeral))
    this.fitsInteger &&= this.scale === 0 && typeof parseInteger(text, this.separator) === "string"
    this.fitsFloat &&=
      (numeral.digits.length <= 15 && Math.abs(numeral.exponent) < 290) ||
      typeof parseFloat64(text, this.separator) === "string"
  }

  roomyDecimal(leastScale: number): ScalarType | undefined {
    const scale = Math.max(this.scale, leastScale)
    return this.fits && this.wholeDigits + scale <= PRECISION
      ? { name: "decimal", precision: PRECISION, scale }
      : undefined
  }

  /** The type that holds every cell exactly. Marks with no decimals anywhere may as well be a list or a phone number. */
  type(): ScalarType | undefined {
    if (!this.fits || (this.withThousandsMarks > 0 && this.withDecimals === 0)) return undefined
    if (this.fitsInteger) return { name: "integer" }
    if (this.wholeDigits + this.scale <= PRECISION) return { name: "decimal", precision: PRECISION, scale: this.scale }
    return this.fitsFloat ? { name: "float" } : undefined
  }
}
