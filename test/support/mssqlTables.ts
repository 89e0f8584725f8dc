/** The tables that the SQL Server suites read, on the stand-in and on a real server. */
import { expect, test } from "vitest"
import { conforms } from "./conformance.js"
import { BULK_ROWS, streamsSafely } from "./databaseBehaviour.js"
import { offerTable, readUpstream } from "./upstreams.js"

const tableOf = (columns, rows, key) => ({
  columns,
  key,
  rows: rows.map((row) => Object.fromEntries(Object.keys(columns).map((name, index) => [name, row[index]])))
})

export const ORDERS = tableOf(
  { line: "int", code: "varchar(9)", state: "varchar(9)", Vendor_Id: "int" },
  [
    ["1", "a", "open", "9"],
    ["2", "a", "archived", "10"],
    ["1", "b", "open", null],
    ["1", "c", "open", "11"]
  ],
  ["code", "line"]
)

export const BULK = tableOf(
  { id: "int", filler: "nvarchar(max)" },
  Array.from({ length: BULK_ROWS }, (_, index) => [String(index), "x".repeat(1000)])
)

const ITEMS = {
  id: "int",
  big: "bigint",
  amount: "decimal(38,10)",
  ratio: "float",
  flag: "bit",
  day: "date",
  moment: "datetimeoffset(7)",
  wall: "datetime2(6)",
  words: "nvarchar(max)",
  bytes: "varbinary(9)"
}

/** `create(name, table)` puts a table into the database at `url()`, which has `orders` and `bulk`. */
export const readsSqlServer = (url, create) => {
  conforms(async (_, rows) => {
    await create("items", { columns: ITEMS, rows })
    return offerTable(url())
  })
  streamsSafely(url)

  test("each type arrives exactly, with the type that holds it", async () => {
    const cases = [
      ["money", "922337203685477.5807", "decimal(19,4)"],
      ["real", "0.1", "float"],
      ["datetime", "2024-03-04T10:00:00.007", "timestamp"],
      ["datetime2(7)", "2024-03-04T10:00:00.1234567", "timestamp"],
      ["datetimeoffset(7)", "2024-03-04T10:00:00.1234567+05:45", "timestamp"],
      ["time(7)", "23:59:59.9999999", "string"],
      ["char(4)", "ab", "string", "ab  "]
    ]
    const columns = Object.fromEntries(cases.map(([type], index) => [`c${index}`, type]))
    await create("kinds", tableOf(columns, [cases.map(([, cell, , stored]) => stored ?? cell)]))
    const { rows, types } = await readUpstream(url(), { table: "dbo.kinds" })
    expect(cases.map(([type], index) => [type, rows[0][`c${index}`], types[`c${index}`]])).toEqual(
      cases.map((each) => each.slice(0, 3))
    )
  })
}
