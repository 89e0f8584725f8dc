import { expect, test } from "vitest"
import { planMapping } from "../../src/mapping/plan.js"
import { compileMapping } from "../../src/mapping/rows.js"
import { itemSchema, modelOf } from "../support/schemas.js"

const mapRow = (attributes, cells, source) => {
  const { kinds, sources } = modelOf(itemSchema("d", attributes, { source }))
  const map = compileMapping(planMapping(kinds[0], sources[0]), {
    positionOf: (column) => Object.keys(cells).indexOf(column)
  })
  const { errors, rows } = map([{ line: 2, cells: Object.values(cells) }])
  return rows[0]?.values ?? errors[0]
}
const through = (type, transforms, text, source) =>
  mapRow(
    { code: "string", value: { type, mapping: { transforms } } },
    { code: "k", value: text, other: "B", blank: "" },
    source
  )[1]
const step = (name, args) => ({ name, args })

test.each([
  ["string", [step("trim"), step("upper")], " de ", "DE"],
  ["string", [step("lower")], "İÉ", "i̇é"],
  ["string", [], "NA", "NA"],
  ["string", [], "", null],
  ["integer", [], "  ", null],
  ["string", [step("null_if", { value: "NA" })], "NA", null],
  ["integer", [step("null_if", { values: ["-", "null"] })], "null", null],
  ["integer", [step("constant", { value: 7 })], "", "7"],
  ["string", [step("concat", { columns: ["blank", "other"], separator: "-" })], "A", "A-B"],
  ["string", [step("concat", { columns: ["other", "value"] })], "A", "BA"],
  ["string", [step("map", { values: { "007": "agent" } })], "007", "agent"],
  ["string", [step("map", { values: { a: "b" } })], "constructor", "constructor"],
  ["string", [step("map", { values: { a: "b" }, default: "other" })], "z", "other"],
  ["string", [step("map", { values: { a: "b" }, default: "other" })], "", null],
  ["string", [step("map", { values: { a: "b" }, default: null })], "z", null],
  ["string", [step("map", { values: { "\u00e9": "found" } })], "e\u0301", "found"],
  ["date", [step("parse_date", { format: "%m/%d/%Y" })], "03/04/2024", "2024-03-04"],
  ["date", [step("parse_date", { format: "%m/%d/%Y" })], "", null],
  ["string", [step("cast", { to: "integer" })], "007", "7"],
  ["string", [step("cast", { to: "boolean" })], "Y", "true"],
  ["string", [step("cast", { to: "timestamp" })], "2024-03-04", "2024-03-04T00:00:00.000000Z"],
  ["decimal(9,3)", [step("cast", { to: "decimal" })], "1,234", "1.234", { decimal_separator: "," }],
  ["decimal(9,3)", [step("constant", { value: "1.500" })], "", "1.500", { decimal_separator: "," }],
  [
    "timestamp",
    [step("parse_date", { format: "%d.%m.%Y %H:%M" })],
    "01.07.2024 12:00",
    "2024-07-01T10:00:00.000000Z",
    { time_zone: "Europe/Berlin" }
  ]
])("%s through %j: %j gives %j", (type, transforms, text, value, source) =>
  expect(through(type, transforms, text, source)).toBe(value)
)

test("an error names the column and the value", () => {
  expect(mapRow({ code: "string", score: "integer" }, { code: "k", score: "high" })).toEqual({
    line: 2,
    column: "score",
    message: '"high" is not an integer',
    key: "k"
  })
})

test("a sensitive value stays out of the error, through whichever Attribute reads its column", () => {
  const attributes = {
    code: "string",
    year: { type: "integer", mapping: { column: "born" } },
    born: { type: "string", sensitivity: ["pii"] }
  }
  expect(mapRow(attributes, { code: "k", born: "4 May 1980" }).message).toBe("The value is not an integer")
})

test("a key and a required Attribute need a value", () => {
  const attributes = { code: "string", name: { type: "string", required: true } }
  expect(mapRow(attributes, { code: "", name: "x" }).message).toMatch(/code is part of the key/)
  expect(mapRow(attributes, { code: "k", name: "" }).message).toMatch(/name is required/)
})
