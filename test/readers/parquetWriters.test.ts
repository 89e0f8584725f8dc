import { execFileSync } from "node:child_process"
import { readFileSync, writeFileSync } from "node:fs"
import { join, resolve } from "node:path"
import { beforeAll, expect, test } from "vitest"
import { formatType } from "../../src/values/types.js"
import { newFolder } from "../support/databases.js"
import { withPython } from "../support/needs.js"
import { byColumn, readParquet } from "../support/parquetFiles.js"

/** The type for `init`, and two cells. A third is null. */
const SCALARS = {
  u8: ["integer", "0", "255"],
  u32: ["integer", "1", "4294967295"],
  u64: ["decimal(20,0)", "9223372036854775808", "18446744073709551615"],
  i64: ["integer", "-9223372036854775808", "9223372036854775807"],
  f32: ["float", "0.1", "16777216"],
  d9: ["decimal(9,2)", "-0.05", "9999999.99"],
  d18: ["decimal(18,0)", "-1", "999999999999999999"],
  d50: ["decimal(50,20)", "-0.00000000000000000001", `${"9".repeat(30)}.${"9".repeat(20)}`],
  day: ["date", "0001-01-01", "9999-12-31"],
  ms: ["timestamp", "1969-12-31T23:59:59.999", "1970-01-01T00:00:00"],
  us: ["timestamp", "1969-12-31T23:59:59.999999Z", "2024-03-31T01:30:00.000001Z"],
  ns: [undefined, "1969-12-31T23:59:59.999999999", "2024-03-31T01:30:00.000001000"],
  t32: ["string", "00:00:00.001", "23:59:59"],
  t64: ["string", "00:00:00", "23:59:59.999999999"],
  text: ["string", "\ufeff\ufffd", "👩‍👩‍👧"],
  binary: ["string", "\\x", "\\x00ff"]
}

withPython("Parquet from pyarrow and DuckDB", () => {
  let folder
  beforeAll(() => {
    folder = newFolder()
    execFileSync(process.env.SCRIBE_TEST_PYTHON, [resolve("test/readers/writeParquet.py")], { cwd: folder })
  })
  const read = (name, options) => readParquet(join(folder, `${name}.parquet`), options)
  const typed = (input) =>
    Object.fromEntries(
      Object.entries(byColumn(input)).map(([name, [first, second, third]]) => {
        expect(third).toBe("")
        return [name, [input.types.has(name) ? formatType(input.types.get(name)) : undefined, first, second]]
      })
    )

  test.each(["none", "snappy", "gzip", "brotli", "zstd", "lz4", "plain", "v2"])("%s has every value", async (name) => {
    expect(typed(await read(name))).toEqual(SCALARS)
  })

  test("INT96 keeps its nanoseconds", async () => expect(typed(await read("int96"))).toEqual({ ns: SCALARS.ns }))

  test("a file without rows has its columns", async () => {
    expect(await read("empty")).toMatchObject({ columns: Object.keys(SCALARS), rows: [] })
  })

  test.each(["1.0", "2.0"])("rows stay whole across pages of version %s", async (version) => {
    const list = (n) => Array.from({ length: n % 7 }, (_, k) => (k === 2 ? null : n + k))
    expect((await read(`paged${version}`)).rows).toEqual(
      Array.from({ length: 20_000 }, (_, n) => ({
        id: String(n),
        text: n % 5 === 0 ? "" : `text ${n}`,
        list: n % 11 === 0 ? "" : JSON.stringify(list(n)),
        pair: n % 3 === 0 ? "" : `{"a":${n},"b":[["${n}"],[]]}`
      }))
    )
  })

  test("a page's header may hold long statistics", async () => {
    expect((await read("long")).rows).toEqual([{ text: "x".repeat(3000) }])
  })

  test("a page's header that breaks off fails the run", async () => {
    const bytes = readFileSync(join(folder, "v2.parquet"))
    // After the first page's counts of values, nulls and rows, a zero ends its header.
    bytes[bytes.indexOf("5c150615021506", 0, "hex") + 7] = 0
    writeFileSync(join(folder, "short.parquet"), bytes)
    await expect(read("short")).rejects.toThrow("a page has no header")
  })

  test("a page that fails its checksum fails the run", async () => {
    const bytes = readFileSync(join(folder, "paged1.0.parquet"))
    bytes[500] ^= 1
    writeFileSync(join(folder, "flipped.parquet"), bytes)
    await expect(read("flipped")).rejects.toThrow("a page fails its check")
  })

  const GEO = '{"lat":1.10,"at":"2024-03-31T01:30:00.000001Z"}'
  test("DuckDB's types arrive, and nested ones as JSON", async () => {
    expect(typed(await read("duck"))).toEqual({
      uuid: ["string", "0193a5c2-7f10-7b3e-9a41-00ff00ff00ff", ""],
      small: ["decimal(4,2)", "-1.50", ""],
      choice: ["string", "b", ""],
      span: ["duration", "P14M3DT1.5S", ""],
      document: ["json", '{"n": 12345678901234567890}', ""],
      list: ["array<integer>", "[9007199254740993,null]", "[]"],
      map: ["json", '{"1":"one","2":null}', "{}"],
      odd: ["json", '{"__proto__":"NaN"}', ""],
      billing: ["json", `{"country":"DE","geo":${GEO},"tags":["a\\"b"]}`, '{"country":null,"geo":null,"tags":null}']
    })
  })

  test("flatten_separator makes columns of a struct's members, and the struct can still be named", async () => {
    const source = { flatten_separator: "_" }
    expect((await read("duck", { source })).columns.slice(7)).toEqual([
      "odd",
      "billing_country",
      "billing_geo_lat",
      "billing_geo_at",
      "billing_tags"
    ])
    const columns = ["billing_country", "billing_geo_lat", "billing_tags", "billing_geo"]
    expect(typed(await read("duck", { source, columns }))).toEqual({
      billing_country: ["string", "DE", ""],
      billing_geo_lat: ["decimal(30,2)", "1.10", ""],
      billing_tags: ["array<string>", '["a\\"b"]', ""],
      billing_geo: ["json", GEO, ""]
    })
  })
})
