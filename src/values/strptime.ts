import * as Either from "effect/Either"
import { dateOf, monthNumber, OFFSET_PATTERN, timeOf } from "./calendar.js"
import { Misfit, type Parsed } from "./Misfit.js"

const SHORTHANDS: Readonly<Record<string, string>> = { F: "%Y-%m-%d", T: "%H:%M:%S", R: "%H:%M", D: "%m/%d/%y" }

// The alternatives are exact so that a format without separators, such as %Y%m%d, splits in the right places.
const DAY = String.raw`(?<day>3[01]|[12]\d|0?[1-9])`
const MONTH_NAME = "(?<monthName>[a-z]{3,9})"
const DIRECTIVES: Readonly<Record<string, string>> = {
  Y: String.raw`(?<year>\d{4})`,
  y: String.raw`(?<shortYear>\d\d)`,
  m: "(?<month>1[0-2]|0?[1-9])",
  b: MONTH_NAME,
  B: MONTH_NAME,
  d: DAY,
  e: DAY,
  j: String.raw`(?<dayOfYear>\d{1,3})`,
  a: "[a-z]{3,9}",
  A: "[a-z]{3,9}",
  H: String.raw`(?<hour>2[0-3]|[01]?\d)`,
  I: "(?<hour>1[0-2]|0?[1-9])",
  p: "(?<half>[AP]M)",
  M: String.raw`(?<minute>[0-5]?\d)`,
  S: String.raw`(?<second>[0-5]?\d)`,
  f: String.raw`(?<fraction>\d{1,9})`,
  z: `(?<zone>${OFFSET_PATTERN})`,
  Z: "(?<zone>Z|UTC|GMT)",
  "%": "%"
}

type Fields = Readonly<Record<string, string | undefined>>

const dateFrom = ({ day = "1", dayOfYear, month = "1", monthName, shortYear, year }: Fields): Parsed => {
  // POSIX puts 69 to 99 in the 1900s.
  const fullYear = year === undefined ? Number(shortYear) + (Number(shortYear) < 69 ? 2000 : 1900) : Number(year)
  if (dayOfYear === undefined) {
    return dateOf(fullYear, monthName === undefined ? Number(month) : monthNumber(monthName), Number(day))
  }
  const date = new Date(new Date(0).setUTCFullYear(fullYear, 0, Number(dayOfYear)))
  return dateOf(fullYear, date.getUTCMonth() + 1, date.getUTCFullYear() === fullYear ? date.getUTCDate() : 0)
}

/** Compiles a strptime format into a function that gives ISO 8601, or says what is wrong with the format. */
export const strptime = (format: string): Either.Either<(text: string) => Parsed, string> => {
  const expanded = format.trim().replace(/%-?(.)/g, (_, letter: string) => SHORTHANDS[letter] ?? `%${letter}`)
  const letters = Array.from(expanded.matchAll(/%(.?)/g), (match) => match[1]!)
  const unknown = letters.find((letter) => DIRECTIVES[letter] === undefined)
  if (unknown !== undefined) {
    return Either.left(`%${unknown} is not a directive. Choose from: %${Object.keys(DIRECTIVES).join(" %")}.`)
  }
  if (!letters.includes("Y") && !letters.includes("y")) return Either.left("The format needs a year: %Y or %y.")
  if (letters.includes("I") !== letters.includes("p")) {
    return Either.left("%I and %p go together. For a 24-hour clock use %H.")
  }
  const source = expanded.replace(/%(.)|(\s+)|[^\w]/g, (literal, letter?: string, space?: string) =>
    letter !== undefined ? DIRECTIVES[letter]! : space !== undefined ? String.raw`\s+` : `\\${literal}`
  )
  const mismatch = new Misfit(`does not match the parse_date format ${format}`)
  return Either.try({
    try: () => new RegExp(`^${source}$`, "i"),
    catch: () => "The format gives one part of the date twice."
  }).pipe(
    Either.map((pattern) => (text: string): Parsed => {
      const fields: Fields | undefined = pattern.exec(text.trim())?.groups
      if (fields === undefined) return mismatch
      const date = dateFrom(fields)
      if (date instanceof Misfit || (fields.hour === undefined && fields.zone === undefined)) return date
      const time = timeOf(fields)
      return time instanceof Misfit ? time : `${date}T${time}${fields.zone ?? ""}`
    })
  )
}
