import { type Moment, dateOf, isDay, MIDNIGHT, monthNumber, OFFSET_PATTERN, offsetOf, timeOf } from "./calendar.js"
import { Misfit, type Parsed } from "./Misfit.js"
import { zoneOffsets } from "./timeZones.js"

const LONGEST_MOMENT = 80
const ISO_DATE = /^\d{4}-\d\d-\d\d$/
const ISO_MOMENT = /^\d{4}-\d\d-\d\d[T ](?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d{1,6})?Z?$/
const YEAR_FIRST = /^(\d{4})(?:([-/.])(\d\d?)\2(\d\d?)|(\d\d)(\d\d))$/
const YEAR_LAST = /^(\d\d?)([-/.])(\d\d?)\2(\d{4})$/
const DAY_THEN_NAME = /^(?:[a-z]{3,9}, )?(?<day>\d\d?)(?:st|nd|rd|th)?[-. ] ?(?<name>[a-z]+)[-.,]? ?(?<year>\d{4})$/i
const NAME_THEN_DAY = /^(?:[a-z]{3,9}, )?(?<name>[a-z]+)\.? (?<day>\d\d?)(?:st|nd|rd|th)?,? (?<year>\d{4})$/i
const CLOCK = new RegExp(
  String.raw`(?:T|,? +)(?<hour>\d\d?):(?<minute>\d\d)(?::(?<second>\d\d)(?:[.,](?<fraction>\d+))?)?` +
    String.raw`\s?(?<half>[AP]M)? ?(?<zone>${OFFSET_PATTERN})?$`,
  "i"
)

const UNREADABLE = new Misfit(
  "is not a date such as 2024-03-04. For another layout, add a parse_date transform with its format"
)
const DAY_OR_MONTH_FIRST = new Misfit(
  "is ambiguous: the day or the month may come first. Add a parse_date transform with a format such as %d/%m/%Y or %m/%d/%Y"
)
const HAS_TIME = new Misfit("has a time of day, which a date would lose. Make the Attribute a timestamp")
const OUT_OF_RANGE = new Misfit("lies outside the years 1 to 9999")

const readDate = (text: string): Parsed => {
  const yearFirst = YEAR_FIRST.exec(text)
  if (yearFirst !== null) {
    return dateOf(Number(yearFirst[1]), Number(yearFirst[3] ?? yearFirst[5]), Number(yearFirst[4] ?? yearFirst[6]))
  }
  const yearLast = YEAR_LAST.exec(text)
  if (yearLast !== null) {
    const [first, second, year] = [Number(yearLast[1]), Number(yearLast[3]), Number(yearLast[4])]
    if (first !== second && isDay(year, first, second) && isDay(year, second, first)) return DAY_OR_MONTH_FIRST
    return dateOf(year, Math.min(first, second), Math.max(first, second))
  }
  const named = (DAY_THEN_NAME.exec(text) ?? NAME_THEN_DAY.exec(text))?.groups
  const month = monthNumber(named?.name ?? "")
  return named === undefined || month === 0 ? UNREADABLE : dateOf(Number(named.year), month, Number(named.day))
}

/** Reads the spellings of a date, with or without a time, that can mean one day only. */
const readMoment = (text: string): Moment | Misfit => {
  if (text.length > LONGEST_MOMENT) return UNREADABLE
  const clock = CLOCK.exec(text)
  const date = readDate(text.slice(0, clock?.index))
  if (date instanceof Misfit) return date
  const time = clock?.groups === undefined ? MIDNIGHT : timeOf(clock.groups)
  if (time instanceof Misfit) return time
  const zone = clock?.groups?.zone
  return { date, time, offset: zone === undefined ? undefined : offsetOf(zone) }
}

const digitsAt = (text: string, at: number): number => (text.charCodeAt(at) - 48) * 10 + text.charCodeAt(at + 1) - 48

const startsWithDay = (text: string): boolean =>
  isDay(digitsAt(text, 0) * 100 + digitsAt(text, 2), digitsAt(text, 5), digitsAt(text, 8))

export const parseDate = (text: string): Parsed => {
  if (ISO_DATE.test(text) && startsWithDay(text)) return text
  const moment = readMoment(text)
  if (moment instanceof Misfit) return moment
  return moment.time === MIDNIGHT ? moment.date : HAS_TIME
}

/** Gives UTC with microseconds. A time without an offset is read in `timeZone`, by default UTC. */
export const timestampParser = (timeZone?: string): ((text: string) => Parsed) => {
  const offsetIn = timeZone === undefined ? () => 0 : zoneOffsets(timeZone)
  return (text) => {
    // Databases and APIs write nearly all times so, and the general way takes ten times as long.
    if (ISO_MOMENT.test(text) && (timeZone === undefined || text.endsWith("Z")) && startsWithDay(text)) {
      const fraction = text.slice(20, text.endsWith("Z") ? -1 : undefined)
      return `${text.slice(0, 10)}T${text.slice(11, 19)}.${fraction.padEnd(6, "0")}Z`
    }
    const moment = readMoment(text)
    if (moment instanceof Misfit) return moment
    const { date, time } = moment
    const offsetMs = moment.offset === undefined ? offsetIn(date, time) : moment.offset * 60_000
    if (offsetMs instanceof Misfit) return offsetMs
    if (offsetMs === 0) return `${date}T${time}Z`
    const utc = new Date(Date.parse(`${date}T${time.slice(0, 8)}Z`) - offsetMs).toISOString()
    return /^(?!0000)\d/.test(utc) ? `${utc.slice(0, 19)}${time.slice(8)}Z` : OUT_OF_RANGE
  }
}
