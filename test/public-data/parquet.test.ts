import { parse } from "csv-parse/sync"
import { parquetMetadata } from "hyparquet"
import { readdirSync, readFileSync } from "node:fs"
import { resolve } from "node:path"
import { expect, test } from "vitest"
import { withPublicData } from "../support/needs.js"
import { byColumn, readParquet } from "../support/parquetFiles.js"

const inData = (name = "") => resolve(process.env.SCRIBE_TEST_DATA, "parquet", name)
const read = (name) => readParquet(inData(`${name}.parquet`))

withPublicData("the files of parquet-testing", () => {
  test("each gives as many rows as its footer says", async () => {
    const names = readdirSync(inData()).filter((name) => name.endsWith(".parquet"))
    expect(names.length).toBeGreaterThan(15)
    for (const name of names) {
      const { rows } = await readParquet(inData(name))
      expect([name, rows.length]).toEqual([name, Number(parquetMetadata(readFileSync(inData(name))).num_rows)])
    }
  })

  test.each(["delta_byte_array", "delta_encoding_optional_column"])("%s reads as its CSV says", async (name) => {
    expect((await read(name)).rows.map(Object.values)).toEqual(
      parse(readFileSync(inData(`${name}_expect.csv`)), { from: 2 })
    )
  })

  test.each(["byte_array", "fixed_length", "int32", "int64"])("%s_decimal holds 1.00 to 24.00", async (name) => {
    expect(byColumn(await read(`${name}_decimal`)).value).toEqual(Array.from({ length: 24 }, (_, n) => `${n + 1}.00`))
  })

  test("Impala's types arrive", async () => {
    expect((await read("alltypes_plain")).rows[1]).toMatchObject({
      id: "5",
      bool_col: "false",
      float_col: "1.1",
      double_col: "10.1",
      string_col: "\\x31",
      timestamp_col: "2009-03-01T00:01:00"
    })
    expect(byColumn(await read("nullable.impala")).int_array_Array.slice(0, 5)).toEqual([
      "[[1,2],[3,4]]",
      "[[null,1,2,null],[3,null,4],[],null]",
      "[null]",
      "[]",
      ""
    ])
  })
})
