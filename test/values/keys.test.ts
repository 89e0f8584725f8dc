import * as fc from "effect/FastCheck"
import { expect, test } from "vitest"
import { keyEncoder } from "../../src/values/keys.js"
import { parserFor } from "../../src/values/parsers.js"

const byBytes = (a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b))
const byNumber = (a, b) => (a < b ? -1 : a > b ? 1 : 0)
const anySize = fc.integer({ min: 2, max: 120 }).chain((bits) => fc.bigIntN(bits))

test("decimal keys sort by value", () => {
  const type = { name: "decimal", precision: 60, scale: 2 }
  const key = (cents) => keyEncoder([type])([parserFor(type)(`${cents}e-2`)])
  fc.assert(fc.property(anySize, anySize, (a, b) => byBytes(key(a), key(b)) === byNumber(a, b)))
})

test("composite keys sort part by part, and differ whenever a part does", () => {
  const encode = keyEncoder([{ name: "string" }, { name: "integer" }, { name: "string" }])
  const text = fc.string({ unit: fc.constantFrom("\x01", "\x02", "\x03", "a", "b", "é"), minLength: 1, maxLength: 3 })
  const parts = fc.tuple(text, fc.integer({ min: -120, max: 120 }), text)
  fc.assert(
    fc.property(parts, parts, (a, b) => {
      const expected = byBytes(a[0], b[0]) || byNumber(a[1], b[1]) || byBytes(a[2], b[2])
      expect(byBytes(encode(a.map(String)), encode(b.map(String)))).toBe(expected)
    }),
    { numRuns: 5000 }
  )
})
