import * as Either from "effect/Either"
import { parseDate, timestampParser } from "../values/dates.js"
import { strptime } from "../values/strptime.js"

const TIMES = ["", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p"]
const FORMATS = ["/", ".", "-"].flatMap((mark) =>
  ["%d/%m/%Y", "%m/%d/%Y"].flatMap((date) => TIMES.map((time) => date.replaceAll("/", mark) + time))
)
// A sync reads more than these, but 2024.1.5 may be a version, and the order in 31/01/2024 has to be written down.
const SELF_EVIDENT = /^\d{4}[-/]\d\d?[-/]|^\d{4}\.\d\d\.\d\d|^[^:]*[a-z]{3}/i

let compiled: ReadonlyArray<{ readonly format: string; readonly parse: (text: string) => unknown }> | undefined

/** What a column's cells would be as dates or timestamps. */
export class DateEvidence {
  /** Every cell can mean one moment only, with no format given. */
  isSelfEvident = true
  hasTime = false
  private candidates = (compiled ??= FORMATS.map((format) => ({ format, parse: Either.getOrThrow(strptime(format)) })))
  private readonly parseTimestamp = timestampParser()

  add(text: string): void {
    if (this.isSelfEvident) {
      this.hasTime ||= text.includes(":")
      this.isSelfEvident =
        text.length < 80 &&
        SELF_EVIDENT.test(text) &&
        typeof (this.hasTime ? this.parseTimestamp(text) : parseDate(text)) === "string"
    }
    if (this.candidates.length > 0) {
      this.candidates = this.candidates.filter(({ parse }) => typeof parse(text) === "string")
    }
  }

  /** The formats that every cell fits. Two mean that the day or the month may come first. */
  formats(): Array<string> {
    return this.candidates.map(({ format }) => format)
  }
}
