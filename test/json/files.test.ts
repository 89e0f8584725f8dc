import { describe, expect, test } from "vitest"
import { JSON_FILES, readJson } from "../support/jsonReading.js"

describe.each([
  ["json", (records) => `[${records.join(",")}]`],
  ["jsonl", (records) => records.join("\n")]
])("%s", (type, textOf) => {
  const read = (records, options) => readJson(type, textOf(records), options)
  const dotted = { flatten_separator: "." }

  test("a missing key, a null and empty text are absent, and other columns are named", async () => {
    const input = await read(['{"z":1,"a":"x","b":null}', '{"b":false,"y":2}', '{"a":""}'], { columns: ["a", "b"] })
    expect(input.rows).toEqual([
      { a: "x", b: "" },
      { a: "", b: "false" },
      { a: "", b: "" }
    ])
    expect(input).toMatchObject({ name: `items.${type}`, columns: ["a", "b", "z", "y"] })
    expect(input.raw.map(({ line }) => line)).toEqual([1, 2, 3])
  })

  test("an object can be wanted whole beside flattened ones, and arrays stay values", async () => {
    const { columns, rows } = await read(
      ['{"spec":{"weight":2.50,"x":{"y":1}},"size":{"w":1,"h":[{"b":1e2,"a":null}]}}', '{"spec":null}'],
      { source: dotted, columns: ["spec.weight", "size"] }
    )
    expect(rows).toEqual([
      { "spec.weight": "2.50", size: '{"h":[{"a":null,"b":1e2}],"w":1}' },
      { "spec.weight": "", size: "" }
    ])
    expect(columns).toEqual(["spec.weight", "size", "spec.x.y"])
  })

  test("JSON text tells a string from a number", async () => {
    const options = { columns: ["v"], jsonColumns: ["v"] }
    const { jsonRows } = await read(['{"v":"1"}', '{"v":1}', '{"v":""}', '{"v":null}', "{}", '{"v":["é"]}'], options)
    expect(jsonRows.map(({ v }) => v)).toEqual(['"1"', "1", '""', "", "", '["é"]'])
  })

  test.each(["1", "1.0"])("keys such as __proto__ are ordinary, beside the number %s", async (number) => {
    const { raw } = await read([`{"__proto__":{"a":${number}},"constructor":"c"}`, `{"n":${number}}`], {
      source: dotted,
      columns: ["__proto__", "__proto__.a", "constructor"]
    })
    expect(raw.map(({ cells }) => cells)).toEqual([
      [`{"a":${number}}`, number, "c"],
      ["", "", ""]
    ])
  })

  test("what cannot be a row is a row error", async () => {
    const deep = (inner) => `{"a.b":${"[".repeat(50_000)}${inner}${"]".repeat(50_000)}}`
    const records = ['{"a.b":1}', "7", '["1"]', '{"a.b":1,"a":{"b":2}}', deep("1"), deep("1.0")]
    const { errors, rows } = await read(records, { source: dotted, columns: ["a.b"] })
    expect(rows).toEqual([{ "a.b": "1" }])
    expect(errors.map(({ line, message }) => `${line} ${message}`)).toEqual(
      [/^2 .*not an object/, /^3 .*not an object/, /^4 Two keys/, /^5 .*100 levels/, /^6 .*100 levels/].map((pattern) =>
        expect.stringMatching(pattern)
      )
    )
  })

  test("a column that no record has fails the run, unless the read is of part of the Source", async () => {
    const [records, columns] = [['{"id":1,"spec":{"weight":2}}'], ["id", "spec.weight"]]
    await expect(read(records, { columns })).rejects.toThrow(
      /No record has the column "spec.weight". The columns found are: "id", "spec".*flatten_separator/
    )
    expect((await read(records, { columns, isPartial: true })).rows).toHaveLength(1)
  })

  test("no record needs to have the tombstone", async () =>
    expect((await read(['{"id":1}'], { columns: ["id", "gone"], sparseColumn: "gone" })).rows).toEqual([
      { id: "1", gone: "" }
    ]))

  test("rows are skipped by their wanted cells, and skipping hides no column", async () => {
    const columns = ["id", "v"]
    const text = ({ identity }) => Buffer.from(identity).toString()
    const same = ['{"id":1}', '{"id":2}', '{"id":3,"v":1}', '{"id":4}']
    const known = (await read([...same, '{"id":5,"at":1}', '{"id":6,"at":1}', '{"id":7}'], { columns })).raw.map(text)
    const again = await read([...same, '{"id":5,"at":2}', '{"id":6,"v":0,"at":1}', '{"id":7}', '["5",""]'], {
      columns,
      skip: (identity) => known.includes(text({ identity }))
    })
    expect(again).toMatchObject({ skipped: 6, rows: [{ id: "6" }], errors: [{ line: 8 }], columns: ["id", "v", "at"] })
  })

  test("without columns, all are found, with the types that JSON gives", async () => {
    const { columns, types } = await read(
      [
        '{"n":1,"d":1.50,"f":1e300,"b":true,"day":"2024-01-02","zip":"12345","word":"yes","mixed":1,"o":null,"none":null}',
        '{"n":-0,"d":1e2,"mixed":"2","o":{"p":"x"},"list":[1]}'
      ],
      { source: dotted }
    )
    expect(columns).toEqual(["n", "d", "f", "b", "day", "zip", "word", "mixed", "none", "o.p", "list"])
    expect(Object.fromEntries(types)).toEqual({
      n: { name: "integer" },
      d: { name: "decimal", precision: 38, scale: 2 },
      f: { name: "float" },
      b: { name: "boolean" },
      zip: { name: "string" },
      word: { name: "string" },
      mixed: { name: "string" },
      list: { name: "json" }
    })
  })

  test("a byte-order mark is dropped, and another encoding has to be named", async () => {
    const text = textOf(['{"a":"Köln"}', '{"a":"x"}'])
    expect((await readJson(type, `\ufeff${text}`)).rows[0]).toEqual({ a: "Köln" })
    const latin = Buffer.from(text, "latin1")
    await expect(readJson(type, latin)).rejects.toThrow(/not utf-8 text.*encoding/)
    expect((await readJson(type, latin, { source: { encoding: "windows-1252" } })).rows[0]).toEqual({ a: "Köln" })
  })

  test.each(["", " \n\r\n"])("the file %j fails as empty", (content) =>
    expect(readJson(type, content, { columns: ["a"] })).rejects.toThrow("The file is empty")
  )

  test("a file that is cut anywhere inside a record fails", async () => {
    const whole = Buffer.from(textOf(['{"a":1}', '{"a":["x\\n",true,-1.5e3]}']))
    for (let end = 10; end < whole.length; end++) {
      await expect(readJson(type, whole.subarray(0, end), { columns: ["a"] })).rejects.toThrow("cut off")
    }
  })

  test("a file has to lie under the JSON roots", () =>
    expect(read(["{}"], { environment: { [`${JSON_FILES}ALLOWED_ROOTS`]: "other" } })).rejects.toThrow(
      "scribe.sources.json_files.allowed_roots"
    ))
})

const DOCUMENT = '{"meta":{"tags":["]"]},"data":{"n":1,"parts":[{"a":1}]},"odata.value":[0,[{"a":2}]]}'

test.each([
  ["data.parts", "1"],
  ["odata.value.1", "2"]
])("records_path %s finds its array", async (records_path, a) =>
  expect((await readJson("json", DOCUMENT, { source: { records_path } })).rows).toEqual([{ a }])
)

test.each([undefined, "data", "data.part"])("records_path %s is answered with the paths of arrays", (records_path) =>
  expect(readJson("json", DOCUMENT, { source: { records_path } })).rejects.toThrow(
    'holds an array: "meta.tags", "data.parts", "odata.value".'
  )
)

test("an empty array has no rows, and misses no column", async () =>
  expect((await readJson("json", "[ ]", { columns: ["a"] })).rows).toEqual([]))

test.each([
  ['[\n {"a": hunter2}\n]', "items.json:2: This is not valid JSON at column 8. Correct it, or export the file again."],
  ['[\n{"a": 1,}]', "items.json:2: This is not valid JSON at column 9. Check for a comma with no value after it."],
  [
    '[{"a": -Infinity}]',
    "items.json:1: This is not valid JSON at column 9. JSON has no NaN, Infinity or None, so write null."
  ],
  [
    '[{"a": NaN}]',
    "items.json:1: This is not valid JSON at column 8. JSON has no NaN, Infinity or None, so write null."
  ]
])("a mistake in a document has its place, and none of its text", (content, message) =>
  expect(readJson("json", content)).rejects.toMatchObject({ message })
)

test("a malformed line is a row error, and blank lines count in locators", async () => {
  const { errors, raw } = await readJson("jsonl", '{"a":1}\r\n\r\n{"a":hunter2}\r\n {"a":2}', { columns: ["a"] })
  expect(raw.map(({ line }) => line)).toEqual([1, 4])
  expect(errors).toEqual([
    {
      line: 3,
      column: null,
      message: "The line is not valid JSON at character 6. Correct it, or export the file again"
    }
  ])
})

test.each([
  ["json", '{"a":1}\n{"a":2}\n', "type: jsonl"],
  ["jsonl", '[{"a":1}]', "type: json."],
  ["jsonl", '{\n "a": 1\n}', "type: json."]
])("%s names the other type for %j", (type, content, advice) => expect(readJson(type, content)).rejects.toThrow(advice))

test.each([
  ["json", "max_document_bytes", `[{"a":"${"x".repeat(300_000)}"}]`],
  ["jsonl", "max_line_bytes", `{"a":1}\n{"a":"${"x".repeat(300_000)}"}\n`],
  ["jsonl", "max_line_bytes", `{"a":1}\n{"a":"${"x".repeat(2000)}"}\n`]
])("%s stops at %s", (type, setting, content) =>
  expect(readJson(type, content, { environment: { [JSON_FILES + setting.toUpperCase()]: "1000" } })).rejects.toThrow(
    `1,000 bytes. Raise scribe.sources.json_files.${setting}`
  )
)
