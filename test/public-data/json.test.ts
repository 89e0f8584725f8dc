import { readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { flawIn } from "../../src/json/document.js"
import { canonicalJson, parseExactly } from "../../src/json/values.js"
import { readJson } from "../support/jsonReading.js"
import { withPublicData } from "../support/needs.js"

const inData = (...path) => join(process.env.SCRIBE_TEST_DATA, ...path)

withPublicData("public JSON", () => {
  const suite = () => {
    const names = readdirSync(inData("json"))
    expect(names.length).toBeGreaterThan(90)
    return names.map((name) => readFileSync(inData("json", name)))
  }

  test("each file of JSONTestSuite parses, and arrives whole as a record's value", async () => {
    const files = suite()
    for (const bytes of files) {
      expect(flawIn(bytes)).toBeUndefined()
      expect(JSON.parse(canonicalJson(parseExactly(String(bytes))))).toEqual(JSON.parse(String(bytes)))
    }
    // The second number takes each record through the lossless parser.
    for (const number of ["1", "1.0"]) {
      const text = `[${files.map((bytes) => `{"n":${number},"v":${bytes}}`)}]`
      const { jsonRows } = await readJson("json", text, { columns: ["v"], jsonColumns: ["v"] })
      expect(jsonRows.map(({ v }) => JSON.parse(v || "null"))).toEqual(files.map((bytes) => JSON.parse(String(bytes))))
    }
  })

  test("as a Source, each gives rows or says why it has no records", async () => {
    for (const bytes of suite()) {
      const outcome = await readJson("json", bytes).catch((error) => error)
      if (outcome.rows) expect(outcome.rows).not.toEqual([])
      else expect(outcome.message).toMatch(/not an array of records|is not an object such as|no record with a key/)
    }
  })

  test("countries.json has 250 records", async () => {
    const { errors, rows } = await readJson("json", readFileSync(inData("countries", "countries.json")), {
      source: { flatten_separator: "." }
    })
    expect([rows.length, errors]).toEqual([250, []])
    expect(rows.find(({ cca2 }) => cca2 === "NA")).toMatchObject({ "name.common": "Namibia", capital: '["Windhoek"]' })
  })
})
