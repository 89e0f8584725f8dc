/** From the XML of a worksheet to rows of text. */
import { FileFault } from "../files/FileFault.js"
import { grouped, quoted } from "../text/phrases.js"
import { type NumberWriter, plainNumber } from "./numbers.js"
import { type Attributes, RichText, unescaped, type XmlHandlers } from "./xml.js"

export interface SheetRules {
  readonly strings: ReadonlyArray<string>
  /** By the number of a cell's style. */
  readonly writers: ReadonlyArray<NumberWriter>
  readonly trim: boolean
  readonly maxRowBytes: number
}

export interface SheetRow {
  /** As the sheet numbers it. */
  readonly line: number
  /** From column A to the last cell that is not empty. */
  readonly cells: Array<string>
  /** What is wrong with a cell, by its position. */
  problems?: Map<number, string>
}

const MAX_COLUMNS = 16_384
const NEVER_CALCULATED = "is a formula that was never calculated. Open the workbook in a spreadsheet, and save it"

/** Of a reference such as AB12, from 0. */
const columnOf = (reference: string): number => {
  let column = 0
  for (let at = 0; reference.charCodeAt(at) > 64; at++) column = column * 26 + (reference.charCodeAt(at) & 31)
  return column - 1
}

/** Adds each row that is not blank to `rows`. */
export const sheetHandlers = (
  { maxRowBytes, strings, trim, writers }: SheetRules,
  rows: Array<SheetRow>
): XmlHandlers => {
  const inline = new RichText()
  let row: SheetRow = { line: 0, cells: [] }
  let cell: Attributes = {}
  let [column, rowBytes, stored, hasValue, isFormula] = [-1, 0, "", false, false]

  const textOf = (): string => {
    if (cell.t === "inlineStr") return inline.take() || stored
    if (stored === "" || cell.t === "e" || cell.t === "d") return stored
    if (cell.t === "str") return unescaped(stored)
    if (cell.t === "b") return String(stored === "1" || stored === "true")
    if (cell.t !== "s") return (writers[Number(cell.s ?? 0)] ?? plainNumber)(stored)
    const shared = strings[Number(stored)]
    if (shared === undefined) throw new Error("a cell's text is missing")
    return shared
  }
  const endCell = (): void => {
    if (column < 0 || column >= MAX_COLUMNS) throw new Error("a cell lies outside the sheet")
    const text = trim ? textOf().trim() : textOf()
    const problem =
      cell.t === "e"
        ? `holds the error ${quoted(stored)}. Fix its formula, or wrap that in IFERROR`
        : isFormula && text === "" && !(hasValue && (cell.t === "str" || cell.t === "s"))
          ? NEVER_CALCULATED
          : undefined
    if (problem !== undefined) (row.problems ??= new Map()).set(column, `The cell ${problem}`)
    if (text === "") return
    while (row.cells.length < column) row.cells.push("")
    row.cells[column] = text
    if (cell.t === "s") count(text)
  }
  const count = (text: string): void => {
    if ((rowBytes += text.length) <= maxRowBytes) return
    throw new FileFault(
      `Row ${row.line} is longer than ${grouped(maxRowBytes)} bytes. Raise scribe.sources.csv.max_row_bytes.`
    )
  }

  return {
    open: (name, attributes) => {
      if (name === "c") {
        cell = attributes
        column = cell.r === undefined ? column + 1 : columnOf(cell.r)
        stored = ""
        hasValue = isFormula = false
      } else if (name === "row") {
        row = { line: Number(attributes.r) || row.line + 1, cells: [] }
        column = -1
        rowBytes = 0
      } else if (name === "f") isFormula = true
      else inline.open(name)
    },
    close: (name, text) => {
      if (name === "v" || name === "t") count(text)
      if (name === "v") {
        stored = text
        hasValue = true
      } else if (name === "c") endCell()
      else if (name !== "row") inline.close(name, text)
      else if (row.cells.length > 0 || row.problems !== undefined) rows.push(row)
    }
  }
}
