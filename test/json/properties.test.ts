import * as fc from "effect/FastCheck"
import { expect, test } from "vitest"
import { recordsIn } from "../../src/json/document.js"
import { lineSplitter } from "../../src/json/lines.js"
import { textOf } from "../../src/json/spans.js"
import { canonicalJson, parseExactly } from "../../src/json/values.js"

const holds = (numRuns, ...parts) => fc.assert(fc.property(...parts), { seed: 5, numRuns })
const space = fc.constantFrom("", " ", "\r\n\t")

test("every number comes back as it was written", () => {
  const number = fc.stringMatching(/^-?(0|[1-9][0-9]{0,22})(\.0{0,8}[0-9]{1,18})?([eE][-+]?[0-9]{1,3})?$/)
  holds(10_000, number, space, (number, gap) => {
    for (const [before, after] of [
      ["", ""],
      ["[", ",1]"],
      ["[1,", "]"],
      ['{"a":', "}"]
    ]) {
      expect(canonicalJson(parseExactly(before + gap + number + gap + after))).toBe(before + number + after)
    }
  })
})

const value = fc.oneof(fc.jsonValue({ maxDepth: 3 }), fc.stringOf(fc.constantFrom(...'\\"[]{},: é')))

test("a document's records are those that JSON.parse finds", () =>
  holds(500, value, fc.array(value), fc.constantFrom(0, 2, "\t"), (other, records, indent) => {
    const text = JSON.stringify({ before: other, data: { other, records }, after: other }, null, indent)
    const found = [...recordsIn(Buffer.from(text), "data.records")].flatMap(({ bytes, spans }) =>
      spans.map((span) => JSON.parse(textOf(bytes, span)))
    )
    expect(found).toEqual(JSON.parse(text).data.records)
  }))

test("lines are the same wherever the pieces end, under any line end", () => {
  const line = fc.oneof(
    fc.constant(""),
    fc.fullUnicodeString().map((a) => JSON.stringify({ a }))
  )
  const lineEnd = fc.constantFrom("\n", "\r\n", "\r")
  holds(1000, fc.array(line), lineEnd, fc.boolean(), fc.integer({ min: 1, max: 40 }), (some, end, isEnded, size) => {
    const lines = [...some, "{}"]
    const file = Buffer.from(lines.join(end) + (isEnded ? end : ""))
    const [split, found] = [lineSplitter(100), []]
    for (let at = 0; at < file.length; at += size) {
      const { bytes, spans } = split(file.subarray(at, at + size), at + size >= file.length)
      found.push(...spans.map((span) => [span.line, textOf(bytes, span)]))
    }
    expect(found).toEqual(lines.map((text, index) => [index + 1, text]).filter(([, text]) => text !== ""))
  })
})
