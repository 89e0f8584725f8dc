import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { describe, expect, test } from "vitest"
import { parse } from "yaml"
import { ProfilerLive } from "../../layers/profiler/ProfilerLive.js"
import { ReaderLive } from "../../programs/layers.js"
import { Profiler } from "../../services/Profiler.js"
import { newKindTargets } from "../../src/infer/columnTargets.js"
import { attributeNames, withAllowance, withKindAndSource } from "../../src/infer/scaffold.js"
import { formatType } from "../../src/values/types.js"
import { CSV, folderWith } from "../support/reading.js"
import { lines, modelOf, numbered } from "../support/schemas.js"
import { orThrow, settingsIn } from "../support/store.js"

const profile = (content, key) =>
  Effect.flatMap(Profiler, (profiler) => profiler.profile({ source: CSV, key })).pipe(
    Effect.provide(ProfilerLive.pipe(Layer.provide(ReaderLive), Layer.provide(settingsIn(folderWith(content))))),
    Effect.either,
    Effect.runPromise,
    orThrow
  )
const ofColumn = (cells) => profile(lines("id,value", ...cells.map((cell, row) => `${row},"${cell}"`)))

describe("types lose nothing", () => {
  test.each([
    [["1", "-20", ""], "integer"],
    [["00123", "45678"], "string"],
    [["+4930123", "+331234"], "string"],
    [["555 123 456"], "string"],
    [["12E3", "100"], "string"],
    [["1.5E3", "7"], "integer"],
    [["9223372036854775808"], "decimal(38,0)"],
    [["1.5", "2.250", "3"], "decimal(38,3)"],
    [["1.5e-200"], "float"],
    [["1", "NA"], "string"],
    [["TRUE", "false"], "boolean"],
    [["yes", "No"], "boolean"],
    [["NO", "NO"], "string"],
    [["0", "1"], "integer"],
    [["2024-03-04", "5 Mar 2024"], "date"],
    [["2024-03-04", "2024-03-04T10:00:00Z"], "timestamp"],
    [["2024-02-30"], "string"],
    [["2024.1.5"], "string"],
    [["two\nlines"], "text"],
    [["", ""], "string"],
    [["2", "2", "0", "2", "3", "2", "2,2"], "string"]
  ])("%j is %s", async (cells, type) => expect(formatType((await ofColumn(cells)).columns[1].type)).toBe(type))

  test("versions are not decimals", async () => {
    expect((await profile(lines("id,Version", "1,1.1", "2,1.10"))).columns[1].type.name).toBe("string")
  })

  test("the last row of a long file counts", async () => {
    expect((await profile(numbered(40_000, (row) => (row < 39_999 ? row : "n/a")))).columns[1].type.name).toBe("string")
  })

  test.each([
    [["03/04/2024", "31/01/2024"], "%d/%m/%Y"],
    [["03/04/2024", "1/31/2024"], "%m/%d/%Y"],
    [["31.01.2024 10:00"], "%d.%m.%Y %H:%M"]
  ])("the format of %j is written down", async (cells, format) =>
    expect((await ofColumn(cells)).columns[1].dateFormat).toBe(format)
  )

  test.each([
    [["12,5", "1.234,75"], ","],
    [["1,234.5", "1,234"], "."]
  ])("the separator of %j is written down", async (cells, separator) => {
    expect(await ofColumn(cells)).toMatchObject({
      format: { decimal_separator: separator },
      columns: [{}, { type: { name: "decimal" } }]
    })
  })

  test.each([
    [["03/04/2024", "05/06/2024"], /ambiguous.*parse_date/],
    [["1,234", "12"], /ambiguous.*decimal_separator/]
  ])("%j stays text, with the cause and the setting", async (cells, note) => {
    expect(await ofColumn(cells)).toMatchObject({
      columns: [{}, { type: { name: "string" } }],
      notes: [expect.stringMatching(note)]
    })
  })
})

describe("the key", () => {
  const keyOf = async (content, option) => {
    const { columns, key } = await profile(content, option)
    return key.map((position) => columns[position].name)
  }

  test.each([
    ["a code before a name", lines("name,country,part_no", "Axle,DE,1001", "Bolt,FR,1002"), ["part_no"]],
    ["a name before a measurement", lines("weight,name", "1.5,Front axle", "2.5,Long bolt"), ["name"]],
    [
      "two codes before a chance value",
      lines("order_id,line_no,amount", "1,1,10", "1,2,20", "2,1,30"),
      ["order_id", "line_no"]
    ],
    ["a code whose row is there twice", lines("code,name", "a,x", "a,x", "b,y"), ["code"]],
    ["not one that repeats only at the end", `${numbered(60_000)}k000001,last\n`, ["name"]]
  ])("is %s", async (_, content, key) => expect(await keyOf(content)).toEqual(key))

  test("can be named", async () => {
    expect(await keyOf(lines('A b,"c,d",e', "1,2,3"), "e,A b")).toEqual(["e", "A b"])
    expect(await keyOf(lines('A b,"c,d",e', "1,2,3"), "c,d")).toEqual(["c,d"])
    await expect(keyOf(lines("a,b", "1,2"), "c")).rejects.toThrow(
      'has no column "c" for --key. Its columns are "a", "b"'
    )
  })

  test("that is named and repeats is reported", async () => {
    expect((await profile(lines("a,b", "1,x", "2,x", "2,x"), "b")).notes).toEqual([
      expect.stringContaining("The key repeats in 1 row")
    ])
  })

  test("is not made of an amount because a code repeats", () =>
    expect(keyOf(lines("customer_id,name,balance", "C1,A,10", "C2,B,20", "C2,B,25"))).rejects.toThrow(/--key/))

  test("is asked for when there is none", () => expect(keyOf(lines("a,b", "1,", ",2"))).rejects.toThrow(/--key/))
})

test("every column gets a valid name of its own", () => {
  const long = "é".repeat(50)
  expect(attributeNames(["Legal Name", "legalName", "ISO3166-1-Alpha-2", "2024", "%", "名称", long, long])).toEqual([
    "legal_name",
    "legal_name_2",
    "iso3166_1_alpha_2",
    "column_2024",
    "column_5",
    "名称",
    "é".repeat(31),
    `${"é".repeat(28)}_2`
  ])
})

test("what init writes means the same to any YAML reader, and keeps what was there", async () => {
  const names = { domain: "d", kind: "Item", source: "feed", origin: { type: "csv", path: "items.csv" } }
  const found = await profile(lines('007,null,NO,"a: #b"', "x,y,z,w"), "007")
  let ids = 0
  const text = withKindAndSource(
    "# ours\ndomain: {id: d}\nkinds:\n",
    names,
    found.format,
    newKindTargets(found),
    () => `id${++ids}`
  )
  expect(text).toMatch(/^# ours\n/)
  for (const source of [parse(text, { version: "1.1" }).sources.feed, modelOf(text).sources[0].definition]) {
    expect([...source.key_mapping, ...Object.values(source.attribute_mapping).map(({ column }) => column)]).toEqual([
      "007",
      "null",
      "NO",
      "a: #b"
    ])
  }
  const withAllowedRoot = (text, entry) => withAllowance(text, { list: ["csv", "allowed_roots"], entry })
  const settings = withAllowedRoot(withAllowedRoot("database: {dir: db} # here\n", "a.csv"), "1")
  expect(settings).toContain("# here")
  expect(parse(settings)).toEqual({
    database: { dir: "db" },
    scribe: { sources: { csv: { allowed_roots: ["a.csv", "1"] } } }
  })
  expect(withAllowedRoot("# only a comment\n", "a.csv")).toContain("# only a comment")
})
