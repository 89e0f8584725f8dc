import * as fc from "effect/FastCheck"
import { expect, test } from "vitest"
import { readMark } from "../../src/mapping/increments.js"
import { isBefore, lessOverlap, markText, sinceOf } from "../../src/sync/watermarks.js"

test("numbers of any size and scale are in their numeric order, and survive being saved", () => {
  const spelled = (units, scale) => `${units}e-${scale}`
  fc.assert(
    fc.property(fc.bigIntN(70), fc.nat(5), fc.bigIntN(70), fc.nat(5), (a, aScale, b, bScale) => {
      const [one, other] = [readMark(markText(readMark(spelled(a, aScale)))), readMark(spelled(b, bScale))]
      expect(isBefore(one, other)).toBe(a * 10n ** BigInt(bScale) < b * 10n ** BigInt(aScale))
    })
  )
})

test.each([
  ["1969-12-31 23:59:59.9999999", undefined, "1969-12-31T23:54:59.999999Z"],
  ["2024-03-04", "PT0S", "2024-03-04T00:00:00.000000Z"],
  ["2024-03-04T10:00:00+02:00", "P1D", "2024-03-03T08:00:00.000000Z"],
  ["9007199254740993", undefined, "9007199254740993"],
  ["100.50", "10", "90.50"],
  ["1709546400", "PT5M", "1709546100"],
  ["1709546400000", "PT5M", "1709546100000"],
  ["\\x00000000000007d1", undefined, "\\x00000000000007d1"]
])("%s less an overlap of %s is %s", (text, overlap, expected) => {
  expect(sinceOf(lessOverlap(readMark(text), overlap)).value).toBe(expected)
})

test.each([
  ["2024-07-01T10:00:00Z", "2024-07-01T12:00:00.000000"],
  // Half an hour later the clocks go back, and new rows say 02:00 again.
  ["2024-10-27T00:30:00Z", "2024-10-27T01:30:00.000000"]
])("a column of Berlin's local times is read from %s on as from %s", (text, local) => {
  expect(sinceOf(readMark(text), "Europe/Berlin").local).toBe(local)
})
