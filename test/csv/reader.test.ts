import { execFileSync } from "node:child_process"
import { appendFileSync, mkdirSync, rmSync, statSync, symlinkSync, utimesSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { gzipSync } from "node:zlib"
import { afterEach, describe, expect, test, vi } from "vitest"
import { folderWith, read, readFolder } from "../support/reading.js"
import { lines, numbered } from "../support/schemas.js"

const ROOTS = "LOREBASE__SCRIBE__SOURCES__CSV__ALLOWED_ROOTS"
const ENCODINGS = "LOREBASE__SCRIBE__SOURCES__CSV__ENCODINGS"

describe("a file that cannot be trusted is refused", () => {
  test.each([
    ["", /^items.csv: The file is empty/],
    ["\n \n,,\n", /The file is empty/],
    ['a,b\n1,2\n3,"cut', /^items.csv:3: The file ends inside a quoted cell/],
    ["a,b,c\n1,2,3\n4,5", /^items.csv:3: The file ends after 2 of this row's 3 cells/],
    [gzipSync("a,b\n"), /is compressed/],
    ["a,c\n1,2\n", /^items.csv:1: The header lacks "b". Its columns are "a", "c"/],
    ["a,b,b\n1,2,3\n", /"b" more than once, as columns 2, 3/],
    ["1,2,3\na,b,c\n4,5,6\n", /^items.csv:1: This row looks like data, but stands above the header/],
    ["1,2,\na,b,c\n4,5,6\n", /^items.csv:1: This row looks like data/],
    ["1,2\na,b\n4,5\n", /^items.csv:1: This row looks like data/],
    [Buffer.from("a,b\n1,2\n3,\xe9\n", "latin1"), /^items.csv:3: The file is not utf-8 text.*encodings/],
    [Buffer.from("\ufeffa,b\n1,2\n", "utf16le"), /not utf-8 text.*utf-16le/]
  ])("%j", (content, message) => expect(read(content, { columns: ["a", "b"] })).rejects.toThrow(message))

  test("a missing header does not put sensitive values into the message", async () => {
    const error = await read("k1,someone@example.com\n", { columns: ["code", "email"], sensitive: true }).catch(
      (error) => error
    )
    expect(error.message).toMatch(/lacks "code", "email"/)
    expect(error.message).not.toMatch(/someone/)
  })

  test("when it grows while it is read", async () => {
    const folder = folderWith(numbered(30_000))
    const meanwhile = () => appendFileSync(join(folder, "items.csv"), "late,row\n")
    await expect(readFolder(folder, { meanwhile })).rejects.toThrow("items.csv changed while it was read")
  })

  test("when it is rewritten with the same size and modification time", async () => {
    const folder = folderWith(numbered(30_000))
    const file = join(folder, "items.csv")
    utimesSync(file, 1000, 1000)
    const meanwhile = () => {
      writeFileSync(file, numbered(30_000).toUpperCase())
      utimesSync(file, 1000, 1000)
    }
    await expect(readFolder(folder, { meanwhile })).rejects.toThrow("changed while it was read")
    expect(statSync(file).mtimeMs).toBe(1_000_000)
  })

  test("past the limits on bytes", async () => {
    const limit = (name, bytes) => ({ environment: { [`LOREBASE__SCRIBE__SOURCES__CSV__${name}`]: String(bytes) } })
    expect((await read("a,b\n1,234\n", limit("MAX_BYTES", 10))).rows).toHaveLength(1)
    await expect(read("a,b\n1,234\n", limit("MAX_BYTES", 9))).rejects.toThrow(/larger than 9 bytes.*max_bytes/)
    expect((await read("a,b\n1,234\n", limit("MAX_ROW_BYTES", 5))).rows).toHaveLength(1)
    await expect(read("a,b\n1,234\n", limit("MAX_ROW_BYTES", 4))).rejects.toThrow(/items.csv:2: .*max_row_bytes/)
    await expect(read(`a,b\n1,"${"x\n".repeat(400_000)}`, limit("MAX_ROW_BYTES", 1000))).rejects.toThrow(
      /items.csv:2: .*open quote/
    )
  })
})

test("a row that does not fit the header is a row error, and the others are read", async () => {
  const { errors, rows } = await read(
    lines(
      "a,b,c",
      "1,2",
      '1,5" pipe,3',
      "1,2,3,4",
      '1,"x" y,3',
      "Total,,12",
      "7,8,9",
      "x,y,z,",
      '1,",3',
      "2,y,3",
      '3,",3'
    ),
    { columns: ["a", "b"] }
  )
  expect(rows).toEqual([
    { a: "1", b: '5" pipe' },
    { a: "7", b: "8" }
  ])
  expect(errors.map(({ line, message }) => `${line} ${message.split(".")[0]}`)).toEqual([
    "2 The row has 2 cells and the header has 3",
    "4 The row has 4 cells and the header has 3",
    "5 Text follows a closing quote",
    "6 This looks like a row of totals",
    "8 The row has 4 cells and the header has 3",
    "9 A cell that is a lone quote makes one cell of the rows up to the next"
  ])
})

test.each([
  ["notes beside one row", lines("id,name,,", "1,a,,", "2,b,old,check", "3,c,,", "4,d,,", "5,e,,")],
  ["a dated title as wide as the table", lines("Report date,2024-01-01", "", "id,name", "1,a")],
  ["a comment", lines("# exported today, by admin", "", "id,name", "1,a")]
])("the header is found without a mapping, despite %s", async (_, content) => {
  const { columns, rows } = await read(content)
  expect([columns, rows[0]]).toEqual([["id", "name"], { id: "1", name: "a" }])
})

test("totals_rows settles what a row of totals is", async () => {
  const keys = async (totals_rows) =>
    (await read("a,b,c\nx,y,1\nTotal,,1\n", { source: { totals_rows } })).rows.map(({ a }) => a)
  expect([await keys("skip"), await keys("keep")]).toEqual([["x"], ["x", "Total"]])
})

test("spaces are dropped outside quotes only, and exact_text keeps them", async () => {
  expect((await read('a,b\n x ," y "\n')).rows).toEqual([{ a: "x", b: " y " }])
  expect((await read('a,b\n x ," y "\n', { source: { exact_text: true } })).rows).toEqual([{ a: " x ", b: " y " }])
})

test("columns that differ only in case stay apart", async () => {
  expect((await read("ID,id\n1,2\n", { columns: ["id", "ID"] })).rows).toEqual([{ id: "2", ID: "1" }])
})

describe("encodings", () => {
  const windows = Buffer.from("a,b\n1,\x80 \xe9\n", "latin1")

  test("the first that decodes the whole file wins", async () => {
    const environment = { [ENCODINGS]: "utf-8,windows-1252" }
    expect((await read(windows, { environment })).rows).toEqual([{ a: "1", b: "€ é" }])
    expect((await read("a,b\n1,€ é\n", { environment })).rows).toEqual([{ a: "1", b: "€ é" }])
  })

  test("a Source's own replaces the list", async () => {
    const utf16 = Buffer.from("\ufeffa\tb\r\n1\t😀\r\n", "utf16le")
    expect((await read(utf16, { source: { encoding: "utf-16le" } })).rows).toEqual([{ a: "1", b: "😀" }])
  })

  test("a file that none decodes is refused with the setting", () =>
    expect(read(Buffer.from([0x61, 0xff, 0x0a]), { environment: { [ENCODINGS]: "utf-8,shift_jis" } })).rejects.toThrow(
      /not utf-8 or shift_jis text.*scribe.sources.csv.encodings/
    ))
})

describe("path guards", () => {
  const OUTSIDE = /lies outside scribe.sources.csv.allowed_roots/
  const withInner = () => {
    const folder = folderWith("a\nouter\n")
    mkdirSync(join(folder, "data"))
    mkdirSync(join(folder, "data2"))
    writeFileSync(join(folder, "data/in.csv"), "a\ninner\n")
    writeFileSync(join(folder, "data2/in.csv"), "a\nneighbour\n")
    return {
      folder,
      open: (path, roots = "data") => readFolder(folder, { source: { path }, environment: { [ROOTS]: roots } })
    }
  }
  afterEach(() => vi.unstubAllEnvs())

  test("no file is allowed by default", () => expect(withInner().open("items.csv", "")).rejects.toThrow(OUTSIDE))

  test.each(["items.csv", "data/../items.csv", "data2/in.csv", "missing.csv"])("%s is outside the root", (path) =>
    expect(withInner().open(path)).rejects.toThrow(OUTSIDE)
  )

  test("a link works when it points inside a root, and only then", async () => {
    const { folder, open } = withInner()
    symlinkSync("in.csv", join(folder, "data/latest.csv"))
    symlinkSync("../items.csv", join(folder, "data/out.csv"))
    symlinkSync("../data2", join(folder, "data/sub"))
    expect((await open("data/latest.csv")).rows).toEqual([{ a: "inner" }])
    await expect(open("data/out.csv")).rejects.toThrow(OUTSIDE)
    await expect(open("data/sub/in.csv")).rejects.toThrow(OUTSIDE)
  })

  test("a root that is one file does not allow what a link in its place points to", async () => {
    const { folder, open } = withInner()
    expect((await open("data/in.csv", "data/in.csv")).rows).toHaveLength(1)
    rmSync(join(folder, "data/in.csv"))
    symlinkSync("../items.csv", join(folder, "data/in.csv"))
    await expect(open("data/in.csv", "data/in.csv")).rejects.toThrow(OUTSIDE)
  })

  test("a folder, a pipe and a missing file are each named for what they are", async () => {
    const { folder, open } = withInner()
    execFileSync("mkfifo", [join(folder, "data/pipe")])
    await expect(open("data")).rejects.toThrow("data is not a regular file")
    await expect(open("data/pipe")).rejects.toThrow("data/pipe is not a regular file")
    await expect(open("data/none.csv")).rejects.toThrow("data/none.csv does not exist")
  })

  test("a connection is resolved only when allowed, and no error shows its value", async () => {
    const folder = folderWith("a\n1\n")
    const source = { path: undefined, connection: "secret://env/ITEMS_CSV" }
    const environment = { LOREBASE__SCRIBE__SOURCES__ALLOWED_CONNECTIONS: source.connection }
    vi.stubEnv("ITEMS_CSV", "items.csv")
    await expect(readFolder(folder, { source })).rejects.toThrow(
      /secret:\/\/env\/ITEMS_CSV is not allowed.*allowed_connections/
    )
    expect((await readFolder(folder, { source, environment })).rows).toEqual([{ a: "1" }])
    for (const value of ["hunter2/items.csv", "/hunter2.csv", "https://user:hunter2@example.invalid/"]) {
      vi.stubEnv("ITEMS_CSV", value)
      const { message } = await readFolder(folder, { source, environment }).catch((error) => error)
      expect(message).toMatch(/^secret:\/\/env\/ITEMS_CSV /)
      expect(message).not.toContain("hunter2")
    }
  })
})
