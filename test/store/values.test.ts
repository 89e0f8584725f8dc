import * as fc from "effect/FastCheck"
import { expect, test } from "vitest"
import { csvLine } from "../../src/csv/write.js"
import { lines } from "../support/schemas.js"
import { useStore } from "../support/store.js"

const store = useStore()

test.each([
  ["integer", ["9223372036854775807", "-9223372036854775808", "9007199254740993"]],
  ["decimal(38,10)", ["9999999999999999999999999999.9999999999", "-0.0000000001", "1.5000000000"]],
  ["float", ["0.1", "1.7976931348623157e+308", "5e-324", "100000000000000000000", "0.30000000000000004"]],
  ["boolean", ["true", "false"]],
  ["date", ["0001-01-01", "1969-12-31", "9999-12-31"]],
  ["timestamp", ["0001-01-01T00:00:00.000000Z", "1900-06-01T12:00:00.500000Z", "9999-12-31T23:59:59.999999Z"]],
  ["duration", ["P1M", "P30D", "PT0S", "-P1Y2M3DT4H5M6.000007S", "PT100H"]],
  ["uri", ["https://example.com/ä?q=1"]],
  [{ enum: ["gold", "007"] }, ["gold", "007"]],
  ["json", ['{"a": [12345678901234567890123, 1.10], "b": "\\\\ \\n"}', "null", '"text"']],
  ["text", ["\\N", "\\.", "a\tb\r\nc\\", "'); DROP TABLE x; --", " 😀 ", "x".repeat(3_000_000)]],
  ["array<string>", ['["a,b","\\"","\\\\","NULL",null,""]', "[]"]],
  ["array<integer>", ["[9223372036854775807,null]"]],
  ["array<timestamp>", ['["2024-03-04T10:00:00.000001Z"]']],
  ["array<boolean>", ["[true,false]"]],
  ["array<duration>", ['["-P1DT1H"]']],
  ["ref(Item)", ["42"]]
])("%j values come back exactly, and are no change the next time", async (type, values) => {
  const { rows, sync } = await store.project({ code: "integer", value: { type, indexed: true } })
  const table = values.map((value, row) => [String(row), value])
  expect(await sync(csvLine(["code", "value"]) + table.map(csvLine).join(""))).toMatchObject({
    added: values.length,
    rows_failed: 0
  })
  expect(await rows()).toEqual(table)
  expect(await sync(csvLine(["value", "code"]) + table.map((row) => csvLine(row.toReversed())).join(""))).toMatchObject(
    { merge: "none" }
  )
})

test("a month that becomes 30 days is a change", async () => {
  const { sync } = await store.project({ code: "string", term: "duration" })
  await sync(lines("code,term", "a,P1M"))
  expect(await sync(lines("code,term", "a,P30D"))).toMatchObject({ changed: 1 })
})

test("under exact_text any text but NUL survives, as a key and as a value", async () => {
  const unit = fc.oneof(
    fc.constantFrom(..."\\\t\n\r\"',.N \x01\x02"),
    fc.string({ unit: "binary", minLength: 1, maxLength: 1 })
  )
  const texts = [...new Set(fc.sample(fc.string({ unit, minLength: 1 }), 1000))].filter(
    (text) => !text.includes("\0") && text.trim() !== ""
  )
  const { get, rows, sync } = await store.project({ code: "string", value: "text" }, { source: { exact_text: true } })
  expect(await sync(csvLine(["code", "value"]) + texts.map((text) => csvLine([text, text])).join(""))).toMatchObject({
    rows_failed: 0
  })
  expect(await rows()).toEqual(
    texts.toSorted((a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b))).map((text) => [text, text])
  )
  for (const text of texts.slice(0, 20)) expect((await get(text)).values).toEqual([text, text])
})
