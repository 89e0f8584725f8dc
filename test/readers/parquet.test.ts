import * as fc from "effect/FastCheck"
import { parquetWriteBuffer } from "hyparquet-writer"
import { appendFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { gzipSync } from "node:zlib"
import { expect, test } from "vitest"
import { isoDate } from "../../src/files/isoTimes.js"
import { scalarOf } from "../../src/parquet/scalars.js"
import { conforms } from "../support/conformance.js"
import { newFolder } from "../support/databases.js"
import { PARQUET_ROOTS, readParquet } from "../support/parquetFiles.js"

const microseconds = (text) => BigInt(Date.parse(`${text.slice(0, 19)}Z`)) * 1000n + BigInt(text.slice(20, 26))
const timestamp = (isAdjustedToUTC, unit = "MICROS") => ({
  type: "INT64",
  logical_type: { type: "TIMESTAMP", isAdjustedToUTC, unit }
})
const STORED = {
  id: [{ type: "INT32" }, Number],
  big: [{ type: "INT64" }, BigInt],
  amount: [
    { type: "FIXED_LEN_BYTE_ARRAY", type_length: 16, converted_type: "DECIMAL", precision: 38, scale: 10 },
    (text) => BigInt(text.replace(".", ""))
  ],
  ratio: [{ type: "DOUBLE" }, Number],
  flag: [{ type: "BOOLEAN" }, (text) => text === "true"],
  day: [{ type: "INT32", converted_type: "DATE" }, (text) => new Date(text)],
  moment: [timestamp(true), microseconds],
  wall: [timestamp(false), microseconds],
  words: [{ type: "BYTE_ARRAY", converted_type: "UTF8" }, String],
  bytes: [{ type: "BYTE_ARRAY" }, (text) => Buffer.from(text.slice(2), "hex")]
}

conforms(({ write }, rows) => {
  const columns = Object.entries(STORED)
  const bytes = Buffer.from(
    parquetWriteBuffer({
      columnData: columns.map(([name, [, stored]]) => ({
        name,
        data: rows.map((row) => (row[name] === null ? null : stored(row[name])))
      })),
      schema: [
        { name: "root", num_children: columns.length },
        ...columns.map(([name, [element]]) => ({ name, repetition_type: "OPTIONAL", ...element }))
      ]
    })
  )
  write("items.parquet", bytes)
  return {
    source: { type: "parquet", path: "items.parquet" },
    environment: PARQUET_ROOTS,
    cut: () => write("items.parquet", bytes.subarray(0, bytes.length / 2))
  }
})

const IDS = Array.from({ length: 3000 }, (_, id) => id)
const plainFile = () =>
  Buffer.from(
    parquetWriteBuffer({
      codec: "UNCOMPRESSED",
      statistics: false,
      rowGroupSize: 1000,
      columnData: [
        { name: "Words", type: "STRING", data: IDS.map((id) => `word ${id}.`) },
        { name: "id", type: "INT32", data: IDS }
      ]
    })
  )
const saved = (bytes, name = "items.parquet") => {
  const path = join(newFolder(), name)
  writeFileSync(path, bytes)
  return path
}

test("only the wanted columns are decoded, and text that is not UTF-8 fails the run", async () => {
  const bytes = plainFile()
  bytes[bytes.indexOf("word 1500.")] = 0xff
  const { columns, rows } = await readParquet(saved(bytes), { columns: ["ID"] })
  expect([columns, rows.length, rows.at(-1)]).toEqual([["id", "Words"], 3000, { ID: "2999" }])
  await expect(readParquet(saved(bytes))).rejects.toThrow('The column "Words" holds text that is not UTF-8')
})

test("a missing column fails the run, with those that there are", async () => {
  await expect(readParquet(saved(plainFile()), { columns: ["id", "price"] })).rejects.toThrow(
    'items.parquet: The file lacks "price". Its columns are "Words", "id".'
  )
})

test("a .gz file is read, in batches of batch_rows", async () => {
  let batches = 0
  const { rows } = await readParquet(saved(gzipSync(plainFile()), "items.parquet.gz"), {
    environment: { LOREBASE__SCRIBE__SOURCES__PARQUET__BATCH_ROWS: "500" },
    meanwhile: () => batches++
  })
  expect([batches, rows[2999]]).toEqual([6, { Words: "word 2999.", id: "2999" }])
})

test.each([
  ["an empty file", () => "", "is cut off, damaged or not Parquet"],
  ["CSV", () => "id,words\n1,one\n", "is cut off, damaged or not Parquet"],
  ["a file without its start", () => plainFile().subarray(20_000), "is cut off, damaged or not Parquet"],
  ["an encrypted file", () => "PARE0000PARE", "is encrypted"]
])("%s is refused", async (_, bytes, words) => {
  await expect(readParquet(saved(bytes()))).rejects.toThrow(words)
})

test("a file that is written to meanwhile fails the run", async () => {
  const path = saved(plainFile())
  await expect(readParquet(path, { meanwhile: () => appendFileSync(path, "x") })).rejects.toMatchObject({
    _tag: "SourceChanged"
  })
})

test("a decimal keeps its sign, digits and scale", () => {
  fc.assert(
    fc.property(fc.bigIntN(128), fc.integer({ min: 1, max: 38 }), (unscaled, scale) => {
      const { text } = scalarOf({ name: "a", converted_type: "DECIMAL", precision: 38, scale })
      const written = text(Buffer.from(BigInt.asUintN(128, unscaled).toString(16).padStart(32, "0"), "hex"))
      expect(written).toMatch(new RegExp(`^-?(0|[1-9]\\d*)\\.\\d{${scale}}$`))
      expect(BigInt(written.replace(".", ""))).toBe(unscaled)
    })
  )
})

test("a timestamp names its instant, on both sides of 1970", () => {
  const { text } = scalarOf({ name: "a", ...timestamp(true, "MILLIS") })
  fc.assert(
    fc.property(fc.date({ min: new Date("0001-01-01"), max: new Date("9999-12-31"), noInvalidDate: true }), (date) => {
      expect(text(BigInt(date.getTime()))).toBe(date.toISOString().replace(".000", ""))
    })
  )
  expect(isoDate(2 ** 31 - 1)).toBe("day 2147483647")
})

test("a float of 32 bits gives the same bits back", () => {
  const { text } = scalarOf({ name: "a", type: "FLOAT" })
  fc.assert(fc.property(fc.float({ noNaN: true }), (value) => Math.fround(Number(text(value))) === value))
})
