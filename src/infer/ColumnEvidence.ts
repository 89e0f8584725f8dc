import { DateEvidence } from "./DateEvidence.js"
import { NumberEvidence } from "./NumberEvidence.js"

/** What is known of a column after its cells, in memory that does not grow with them. */
export class ColumnEvidence {
  filled = 0
  empty = 0
  longest = 0
  hasSpaces = false
  hasLineEnds = false
  /** Whether any cell is a whole number other than 0 and 1. */
  hasOtherDigits = false
  readonly withPoint = new NumberEvidence(".")
  readonly withComma = new NumberEvidence(",")
  readonly dates = new DateEvidence()
  private onlyTruthWords = true
  private onlyNo = true

  constructor(readonly name: string) {}

  add(cell: string): void {
    const text = cell.trim()
    if (text === "") {
      this.empty++
      return
    }
    this.filled++
    this.longest = Math.max(this.longest, cell.length)
    this.hasSpaces ||= text.includes(" ")
    this.hasLineEnds ||= text.includes("\n")
    this.hasOtherDigits ||= /^(?![01]$)-?\d+$/.test(text)
    this.onlyTruthWords &&= /^(?:true|false|yes|no)$/i.test(text)
    this.onlyNo &&= text.toLowerCase() === "no"
    this.withPoint.add(text)
    this.withComma.add(text)
    this.dates.add(text)
  }

  /** A column of nothing but NO may be Norway. */
  get isBoolean(): boolean {
    return this.onlyTruthWords && !this.onlyNo
  }
}
