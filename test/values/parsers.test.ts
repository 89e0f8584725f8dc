import * as Either from "effect/Either"
import * as fc from "effect/FastCheck"
import { describe, expect, test } from "vitest"
import { parserFor } from "../../src/values/parsers.js"
import { strptime } from "../../src/values/strptime.js"
import { parseType } from "../../src/values/types.js"

const parse = (type, text, conventions) => parserFor(parseType(type), conventions)(text)
const COMMA = { decimalSeparator: "," }
const BERLIN = { timeZone: "Europe/Berlin" }

test.each([
  ["integer", "004", "4"],
  ["integer", "+12", "12"],
  ["integer", "12.0", "12"],
  ["integer", "1.5E3", "1500"],
  ["integer", "-0", "0"],
  ["integer", "9223372036854775807", "9223372036854775807"],
  ["integer", "-9223372036854775808", "-9223372036854775808"],
  ["integer", "1,234,567", "1234567"],
  ["integer", "1,234", "1234", { decimalSeparator: "." }],
  ["integer", "1.234", "1234", COMMA],
  ["decimal(12,2)", "1,234.5", "1234.50"],
  ["decimal(12,2)", "12,34,567.5", "1234567.50"],
  ["decimal(12,2)", "1\u00a0234,5", "1234.50", COMMA],
  ["decimal(12,2)", "-.5", "-0.50"],
  ["decimal(12,2)", "-0.00", "0.00"],
  ["decimal(12,2)", "1.2300", "1.23"],
  ["decimal(2,2)", "0.99", "0.99"],
  ["decimal(38,10)", "1234567890123456789012345678.0123456789", "1234567890123456789012345678.0123456789"],
  ["float", "1.50", "1.5"],
  ["float", "0.10000000000000001", "0.1"],
  ["float", "5e-324", "5e-324"],
  ["boolean", "TRUE", "true"],
  ["boolean", "yes", "true"],
  ["boolean", "0", "false"],
  ["date", "2024/3/4", "2024-03-04"],
  ["date", "20240304", "2024-03-04"],
  ["date", "31/01/2024", "2024-01-31"],
  ["date", "1/31/2024", "2024-01-31"],
  ["date", "03.03.2024", "2024-03-03"],
  ["date", "4 Mar 2024", "2024-03-04"],
  ["date", "March 4th, 2024", "2024-03-04"],
  ["date", "2024-02-29 00:00:00", "2024-02-29"],
  ["timestamp", "2024-03-04 10:00", "2024-03-04T10:00:00.000000Z"],
  ["timestamp", "2024-03-04T00:30:00.123456+01:00", "2024-03-03T23:30:00.123456Z"],
  ["timestamp", "1969-12-31T23:59:59.999999000-0030", "1970-01-01T00:29:59.999999Z"],
  ["timestamp", "1/31/2024 12:05 AM", "2024-01-31T00:05:00.000000Z"],
  ["timestamp", "2024-07-01 12:00:00", "2024-07-01T10:00:00.000000Z", BERLIN],
  ["timestamp", "2024-03-31 01:59:59", "2024-03-31T00:59:59.000000Z", BERLIN],
  ["timestamp", "2024-03-31 03:00:00", "2024-03-31T01:00:00.000000Z", BERLIN],
  ["timestamp", "2024-07-01 12:00:00Z", "2024-07-01T12:00:00.000000Z", BERLIN],
  ["duration", "P14M2W", "P1Y2M14D"],
  ["duration", "PT90M0.000001S", "PT1H30M0.000001S"],
  ["duration", "-36:00:00", "-PT36H"],
  ["string", "e\u0301", "\u00e9"],
  ["string", "e\u0301", "e\u0301", { exactText: true }],
  ["string", "null", "null"],
  ["uri", "mailto:sales@example.com", "mailto:sales@example.com"],
  ["array<integer>", '[9223372036854775807, "2", null]', "[9223372036854775807,2,null]"],
  ["array<decimal(4,2)>", "[1.5]", '["1.50"]', COMMA]
])("%s %j is %j", (type, text, value, conventions) => expect(parse(type, text, conventions)).toBe(value))

test.each([
  ["integer", "high", /is not an integer/],
  ["integer", "12.5", /is not an integer/],
  ["integer", "9223372036854775808", /64-bit/],
  ["integer", "1e9999", /64-bit/],
  ["integer", "1,234", /ambiguous.*decimal_separator/],
  ["integer", "1.000", /ambiguous.*decimal_separator/],
  ["integer", "-", /is not an integer/],
  ["decimal(12,2)", "12,5", /decimal_separator: ","/],
  ["decimal(12,2)", "12.5", /decimal_separator: "\."/, COMMA],
  ["decimal(12,2)", "1.005", /more decimals/],
  ["decimal(12,2)", "1e-5", /more decimals/],
  ["decimal(4,2)", "100", /too large/],
  ["decimal(12,2)", "NaN", /is not a number/],
  ["float", "9007199254740993", /rounded/],
  ["float", "1e999", /rounded/],
  ["float", "1e-999", /rounded/],
  ["boolean", "maybe", /not a boolean/],
  ["date", "03/04/2024", /ambiguous.*parse_date/],
  ["date", "2023-02-29", /not a day/],
  ["date", "0000-01-01", /not a day/],
  ["date", "45322", /parse_date/],
  ["date", "2024-03-04 10:00", /time of day/],
  ["timestamp", "2024-03-04 10:00:00.1234567", /microsecond/],
  ["timestamp", "2024-03-04 24:00", /time of day/],
  ["timestamp", "0001-01-01T00:00:00+01:00", /outside/],
  ["timestamp", "2024-03-31 02:30", /skip or repeat/, BERLIN],
  ["timestamp", "2024-10-27 02:30", /skip or repeat/, BERLIN],
  ["duration", "PT0.0000001S", /microsecond/],
  ["duration", "P99999999Y", /longer/],
  ["string", "a\0", /NUL/],
  ["uri", "example.com", /scheme/],
  ["json", '{"a": 1, "a": 2}', /two values/],
  ["json", '"\\u0000"', /NUL/],
  ["json", '{"__proto__": "\\u0000"}', /NUL/],
  ["json", '{"\\ud800": 1}', /surrogate/],
  ["json", "1e99999", /exponent/],
  ["json", "[".repeat(101) + "]".repeat(101), /nested/],
  ["json", "[".repeat(100_000), /nested/],
  ["array<integer>", "1;2", /JSON array/],
  ["array<integer>", '["x"]', /element that is not an integer/]
])("%s case %# is refused", (type, text, reason, conventions) =>
  expect(parse(type, text, conventions).reason).toMatch(reason)
)

test("every 64-bit integer comes back with all its digits, and no wider one is taken", () => {
  fc.assert(
    fc.property(fc.bigIntN(66), (number) => {
      const fits = number >= -(2n ** 63n) && number < 2n ** 63n
      expect(parse("integer", String(number))).toEqual(fits ? String(number) : { reason: expect.any(String) })
    })
  )
})

test("a decimal is the same in plain and in exponent notation, and is never rounded", () => {
  fc.assert(
    fc.property(fc.bigIntN(90), fc.integer({ min: 0, max: 8 }), (digits, scale) => {
      const value = parse("decimal(38,4)", `${digits}e-${scale}`)
      const tenThousandths = digits * 10n ** 4n
      if (tenThousandths % 10n ** BigInt(scale) !== 0n) return /more decimals/.test(value.reason)
      expect(BigInt(value.replace(".", ""))).toBe(tenThousandths / 10n ** BigInt(scale))
      expect(parse("decimal(38,4)", value)).toBe(value)
      expect(parse("decimal(38,4)", value.replace(".", ","), COMMA)).toBe(value)
    })
  )
})

test("every float that JavaScript prints is taken", () => {
  fc.assert(
    fc.property(
      fc.double({ noNaN: true, noDefaultInfinity: true }),
      (number) => parse("float", String(number)) === String(number)
    )
  )
})

describe("parse_date", () => {
  const read = (format, text) => Either.getOrThrow(strptime(format))(text)

  test.each([
    ["%d/%m/%Y", "3/4/2024", "2024-04-03"],
    ["%Y%m%d", "20241101", "2024-11-01"],
    ["%d-%b-%y", "04-MAR-69", "1969-03-04"],
    ["%A, %B %d %Y", "Monday, March 4 2024", "2024-03-04"],
    ["%Y.%j", "2024.366", "2024-12-31"],
    ["%F %I:%M %p", "2024-03-04 12:30 pm", "2024-03-04T12:30:00.000000"],
    ["%Y-%m-%dT%H:%M:%S.%f%z", "2024-03-04T01:02:03.000456-0500", "2024-03-04T01:02:03.000456-0500"],
    ["%Y年%m月%d日", "2024年3月4日", "2024-03-04"]
  ])("%s reads %s", (format, text, iso) => expect(read(format, text)).toBe(iso))

  test("a day that does not exist is not rolled over", () => {
    expect(read("%d/%m/%Y", "31/02/2024").reason).toMatch(/not a day/)
    expect(read("%Y.%j", "2023.366").reason).toMatch(/not a day/)
  })

  test.each(["%Q", "%d/%m", "%Y %I", "%Y %d %d"])("the format %s is refused", (format) =>
    expect(Either.isLeft(strptime(format))).toBe(true)
  )
})

test("a time in ISO 8601 means the same by the quick way as with a zone that only the general way reads", () => {
  const digits = (most, length = 2) => fc.nat(most).map((number) => String(number).padStart(length, "0"))
  const parts = [
    digits(9999, 4),
    digits(13),
    digits(32),
    digits(24),
    digits(60),
    digits(60),
    fc.stringMatching(/^(\.\d{1,7})?$/)
  ]
  const parse = parserFor({ name: "timestamp" })
  fc.assert(
    fc.property(
      ...parts,
      fc.constantFrom("T", " "),
      fc.constantFrom("", "Z"),
      (y, m, d, h, min, s, fraction, mark, zone) => {
        const reading = `${y}-${m}-${d}${mark}${h}:${min}:${s}${fraction}`
        expect(parse(reading + zone)).toEqual(parse(`${reading}+00:00`))
      }
    )
  )
})
