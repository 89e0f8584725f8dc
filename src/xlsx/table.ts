/** Finds the table on a sheet by the rules for CSV, and cuts its rows out. */
import { CsvFault } from "../csv/CsvFault.js"
import { chooseHeader } from "../csv/header.js"
import { isTotals, TOTALS_ROW } from "../csv/rows.js"
import type { RowBatch, RowError, Skip, SourceRow } from "../sync/rows.js"
import type { SheetRow } from "./sheet.js"

export interface Table {
  /** Of the header. */
  readonly line: number
  readonly columns: ReadonlyArray<string>
  /** Where each of the columns is on the sheet. */
  readonly places: ReadonlyArray<number>
  /** Where each wanted column is among the columns. */
  readonly positions: ReadonlyArray<number>
}

export interface TableRequest {
  readonly headerRow: number | undefined
  readonly wanted: ReadonlyArray<string> | undefined
  readonly sensitive: boolean
}

/** `head` is the sheet's first rows, from `headerRow` on if there is one. */
export const findTable = (head: ReadonlyArray<SheetRow>, request: TableRequest): Table | CsvFault => {
  const { headerRow, wanted } = request
  if (headerRow !== undefined && head[0]?.line !== headerRow) {
    return new CsvFault(
      headerRow,
      "This row is empty. Set header_row to the number that the sheet shows beside the header."
    )
  }
  // A table seldom starts in column A.
  const filled = [...new Set(head.flatMap(({ cells }) => cells.flatMap((cell, place) => (cell.trim() ? [place] : []))))]
  if (filled.length === 0) {
    return new CsvFault(undefined, "The sheet is empty. Export it again.")
  }
  filled.sort((a, b) => a - b)
  const rows = head
    .slice(0, headerRow === undefined ? undefined : 1)
    .map(({ cells, line }) => ({ line, cells: filled.map((place) => cells[place] ?? "") }))
  const header = chooseHeader([{ dialect: { delimiter: ",", trim: false }, rows }], request)
  if (header instanceof CsvFault) {
    return headerRow === undefined
      ? new CsvFault(header.line, `${header.message} If the header is in another row, set header_row.`)
      : header
  }
  // A column that only a title fills is no part of the table.
  const kept = [...header.columns.keys()].filter(
    (index) =>
      (wanted !== undefined && header.positions.includes(index)) ||
      head.some(({ cells, line }) => line >= header.line && cells[filled[index]!])
  )
  return {
    line: header.line,
    columns: kept.map((index) => header.columns[index]!),
    places: kept.map((index) => filled[index]!),
    positions: wanted === undefined ? [...kept.keys()] : header.positions.map((index) => kept.indexOf(index))
  }
}

/** Cells beside the table are notes, and are left out: unlike in CSV, they cannot have shifted. */
export const tableRows = (
  { columns, line: headerLine, places, positions }: Table,
  sheetRows: ReadonlyArray<SheetRow>,
  totalsRows: "skip" | "keep" | undefined,
  skip: Skip | undefined
): Omit<RowBatch, "progress"> => {
  const rows: Array<SourceRow> = []
  const errors: Array<RowError> = []
  let skipped = 0
  for (const { cells: all, line, problems } of sheetRows) {
    const cells = places.map((place) => all[place] ?? "")
    if (line <= headerLine || (columns.length > 1 && cells.every((cell, index) => cell === columns[index]))) continue
    const broken = problems && positions.find((position) => problems.has(places[position]!))
    if (totalsRows !== "keep" && isTotals(cells)) {
      if (totalsRows === undefined) errors.push({ line, column: null, message: TOTALS_ROW })
    } else if (broken !== undefined) {
      errors.push({ line, column: columns[broken]!, message: problems!.get(places[broken]!)! })
    } else if (cells.some((cell) => cell !== "")) {
      const identity = Buffer.from(JSON.stringify(positions.map((position) => cells[position])))
      if (skip?.(identity, line)) skipped++
      else rows.push({ line, cells, identity })
    }
  }
  return { rows, errors, skipped }
}
