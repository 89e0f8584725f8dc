import { gzipSync } from "node:zlib"
import { describe, expect, test } from "vitest"
import { conforms } from "../support/conformance.js"
import { readWorkbook, workbook } from "../support/workbooks.js"

const styled = (value, style = 1) => ({ xml: `s="${style}"><v>${value}</v>` })

// A number cell holds 15 digits and milliseconds, so people keep anything finer as text.
conforms(({ write }, rows) => {
  const stored = {
    id: Number,
    big: (text) => styled(text, 0),
    flag: (text) => ({ xml: `t="b"><v>${Number(text === "true")}</v>` }),
    day: (text) => styled((Date.parse(text) - Date.parse("1899-12-30")) / 86_400_000)
  }
  const cells = rows.map((row) => Object.entries(row).map(([name, text]) => text && (stored[name] ?? String)(text)))
  const bytes = workbook({ Items: [Object.keys(rows[0]), ...cells] }, { formats: [14] })
  write("items.xlsx", bytes)
  return {
    source: { type: "xlsx", path: "items.xlsx" },
    environment: { LOREBASE__SCRIBE__SOURCES__CSV__ALLOWED_ROOTS: "." },
    cut: () => write("items.xlsx", bytes.subarray(0, bytes.length / 2))
  }
})

const readRows = (rows, options = {}) => readWorkbook(workbook({ Items: rows }, options.book), options)
const cellOf = async (cell, book) =>
  (
    await readRows(
      [
        ["id", "it"],
        [1, cell]
      ],
      { book }
    )
  ).rows[0].it

describe("a cell", () => {
  test.each([
    ["0.30000000000000004", 0, "0.3"],
    ["1.1000000000000001", "0", "1.1"],
    ["1.2345678901234E+17", 0, "123456789012340000"],
    ["1.7976931348623157E+308", 0, "1.7976931348623157E+308"],
    ["1234.5678", '#,##0.00\\ "days";[Red]\\-#,##0.00', "1234.5678"],
    ["12.5", "_-* #,##0.00\\ [$DM-407]_-;General", "12.5"],
    ["0.255", "0%", "0.255"],
    ["501", "00000", "00501"],
    ["1234567", "00000", "1234567"],
    ["1.5", "00000", "1.5"],
    ["5011234", "00000\\-0000", "00501-1234"],
    ["45355", 14, "2024-03-04"],
    ["45355", "[$-F800]dddd\\,\\ mmmm\\ dd", "2024-03-04"],
    ["45355", "MMM", "2024-03-04"],
    ["45355.75", 14, "2024-03-04T18:00:00"],
    ["45355", 22, "2024-03-04T00:00:00"],
    ["45355.416666666664", "yyyy-mm-dd hh:mm", "2024-03-04T10:00:00"],
    ["45355.00000142361", 22, "2024-03-04T00:00:00.123"],
    ["1", 14, "1900-01-01"],
    ["60", 14, "1900-02-29"],
    ["61", 14, "1900-03-01"],
    ["0.5625", "h:mm AM/PM", "13:30:00"],
    ["2.5", "[h]:mm", "60:00:00"]
  ])("of %s in the format %s is %s", async (value, format, text) => {
    expect(await cellOf(styled(value), { formats: [format] })).toBe(text)
  })

  test("counts from 1904 where the workbook does", async () => {
    expect(await cellOf(styled(43893), { formats: [14], is1904: true })).toBe("2024-03-04")
  })

  test.each([
    ['t="s"><v>1</v>', "bold & plain\r_x0041_"],
    ['t="inlineStr"><is><r><t>in</t></r><r><t><![CDATA[<line>]]></t></r></is>', "in<line>"],
    ['t="b"><v>0</v>', "false"],
    ['t="d"><v>2024-03-04T10:00:00</v>', "2024-03-04T10:00:00"],
    ["><f>1+1</f><v>2</v>", "2"],
    ['t="str"><f>A1</f><v>text</v>', "text"],
    ['t="str"><f>""</f><v></v>', ""],
    ['s="0">', ""]
  ])("written as %s is %j", async (xml, text) => {
    const rich =
      "<r><rPr><b/></rPr><t>bold</t></r><r><t> &amp; plain_x000D__x005F_x0041_</t></r><rPh><t>guide</t></rPh>"
    expect(await cellOf({ xml }, { strings: ["<t>first</t>", rich] })).toBe(text)
  })

  test("with an error, or without a result, fails its row if its column is read", async () => {
    const rows = [
      ["id", "it"],
      [1, { xml: 't="e"><f>1/0</f><v>#DIV/0!</v>' }],
      [2, { xml: "><f>1+1</f><v/>" }],
      [3, { xml: 't="str"><f>A1</f>' }]
    ]
    expect(await readRows(rows)).toMatchObject({
      rows: [],
      errors: [
        { line: 2, column: "it", message: expect.stringContaining("#DIV/0!") },
        { line: 3, column: "it", message: expect.stringContaining("never calculated") },
        { line: 4, column: "it", message: expect.stringContaining("never calculated") }
      ]
    })
    expect(await readRows(rows, { columns: ["id"] })).toMatchObject({
      rows: [{ id: "1" }, { id: "2" }, { id: "3" }],
      errors: []
    })
  })

  test("loses the spaces around it, unless exact_text is set", async () => {
    expect((await readRows([["a"], [" x "]])).rows).toEqual([{ a: "x" }])
    expect((await readRows([["a"], [" x "]], { source: { exact_text: true } })).rows).toEqual([{ a: " x " }])
  })
})

describe("the table", () => {
  const REPORT = [
    ["Stock report"],
    [],
    [null, null, " Part No ", "Name", "Count"],
    [null, null, "A", null, 1],
    [],
    [null, null, "B", "Bolt", 2, null, "a note"],
    [null, null, "Total", null, 3]
  ]

  test("is found under a title, away from column A, and with gaps", async () => {
    expect(await readRows(REPORT, { source: { totals_rows: "skip" } })).toMatchObject({
      columns: ["Part No", "Name", "Count"],
      rows: [
        { "Part No": "A", Name: "", Count: "1" },
        { "Part No": "B", Name: "Bolt", Count: "2" }
      ],
      errors: []
    })
    expect(await readRows(REPORT, { columns: ["count", "part_no"] })).toMatchObject({
      rows: [{ part_no: "A", count: "1" }, { part_no: "B" }],
      errors: [{ line: 7, message: expect.stringContaining("totals_rows") }]
    })
    await expect(readRows(REPORT, { columns: ["part_no", "price"] })).rejects.toThrow(
      'items.xlsx, sheet "Items", row 3: The header lacks "price"'
    )
  })

  test("starts at header_row, whatever stands above", async () => {
    const rows = [
      ["a", "b"],
      [1, 2],
      ["A", "B"],
      [3, 4]
    ]
    expect((await readRows(rows, { source: { header_row: 3 }, columns: ["a"] })).rows).toEqual([{ a: "3" }])
    await expect(readRows(REPORT, { source: { header_row: 2 } })).rejects.toThrow("row 2: This row is empty")
  })

  test("is on the first sheet that shows, or the one that is named", async () => {
    const bytes = workbook({ Hidden: [["h"], [1]], First: [["f"], [2]], "Zweites Blatt ä": [["z"], [3]], Empty: [] })
    const from = (sheet) => readWorkbook(gzipSync(bytes), { name: "items.xlsx.gz", source: { sheet } })
    expect([(await from()).rows, (await from("zweites blatt ä")).rows]).toEqual([[{ f: "2" }], [{ z: "3" }]])
    await expect(from("Third")).rejects.toThrow('no sheet "Third". Set sheet to one of its sheets: "Hidden", "First"')
    await expect(readWorkbook(bytes, { columns: ["z"] })).rejects.toThrow('set sheet to one of "Hidden", "Zweites')
    await expect(from("Empty")).rejects.toThrow("The sheet is empty")
  })

  test("may have prefixes, and no references", async () => {
    const row = (...values) =>
      `<x:row>${values.map((value) => `<x:c t="str"><x:v>${value}</x:v></x:c>`).join("")}</x:row>`
    const xml = `<x:worksheet xmlns:x="x"><x:sheetData>${row("a", "b")}${row("", "2")}</x:sheetData></x:worksheet>`
    expect((await readRows(xml)).rows).toEqual([{ a: "", b: "2" }])
  })
})

describe("a workbook is refused", () => {
  const stored = () => workbook({ Items: [["a"], ["needle"]] }, { level: 0, strings: [`<t>${"x".repeat(5000)}</t>`] })
  const large = () => workbook({ Items: `<worksheet>${" ".repeat(17_000_000)}</worksheet>` })
  const understated = () => {
    const bytes = large()
    bytes.writeUInt32LE(1000, bytes.lastIndexOf("PK\x01\x02") + 24)
    return bytes
  }
  test.each([
    ["CSV", () => "a,b\n1,2\n", {}, "is cut off, damaged or not an xlsx workbook"],
    ["the old format", () => Buffer.from("d0cf11e0a1b11ae1", "hex"), {}, "is an xls workbook, or has a password"],
    [
      "a changed byte",
      () => Buffer.from(stored().toString("latin1").replace("needle", "noodle"), "latin1"),
      {},
      "checksum"
    ],
    ["a sheet that breaks off", () => workbook({ Items: "<worksheet><sheetData>" }), {}, "not well formed"],
    ["an entity", () => workbook({ Items: '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>' }), {}, "not well formed"],
    ["deep nesting", () => workbook({ Items: "<a>".repeat(200) }), {}, "nested more than 100 levels"],
    ["a zip bomb", large, {}, "as a zip bomb does"],
    ["a zip bomb that understates its size", understated, {}, "too many bytes"],
    ["a large sheet", large, { MAX_BYTES: "100000" }, "unpacks to more than 100,000 bytes"],
    [
      "much shared text",
      stored,
      { MAX_WORKBOOK_TEXT_BYTES: "4000" },
      "Raise scribe.sources.csv.max_workbook_text_bytes"
    ],
    ["a long row", stored, { MAX_ROW_BYTES: "5" }, "Row 2 is longer than 5 bytes"]
  ])("for %s", async (_, bytes, settings, words) => {
    const environment = Object.fromEntries(
      Object.entries(settings).map(([name, value]) => [`LOREBASE__SCRIBE__SOURCES__CSV__${name}`, value])
    )
    await expect(readWorkbook(bytes(), { environment })).rejects.toThrow(words)
  })
})
