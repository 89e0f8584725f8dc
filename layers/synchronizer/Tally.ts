import type { SourceInput } from "../../services/SourceReader.js"
import { NOTHING_DONE, type RunResult } from "../../src/sync/report.js"
import { locatorOf, type RowError } from "../../src/sync/rows.js"

/** What a run has found so far, kept outside its Effect so that a failed run can report it too. */
export class Tally {
  rowsRead = 0
  inputName = ""
  private input: Pick<SourceInput, "columns" | "positions"> = { columns: [], positions: new Map() }
  private knownColumns: ReadonlyArray<string> = []
  private errors: Array<RowError> = []

  constructor(private readonly maxErrors: number) {}

  get rowsFailed(): number {
    return this.errors.length
  }

  watch(inputName: string, input: Tally["input"], knownColumns: ReadonlyArray<string>): void {
    this.inputName = inputName
    this.input = input
    this.knownColumns = knownColumns
  }

  addErrors(errors: ReadonlyArray<RowError>): void {
    for (const error of errors) this.errors.push(error)
  }

  forgive(errors: ReadonlyArray<RowError>): void {
    const forgiven = new Set(errors)
    this.errors = this.errors.filter((error) => !forgiven.has(error))
  }

  result(): RunResult {
    const samples = this.errors.toSorted((a, b) => a.line - b.line).slice(0, this.maxErrors + 1)
    const mapped = new Set(this.input.positions.values())
    const unmapped = this.input.columns.filter((_, position) => !mapped.has(position))
    return {
      ...NOTHING_DONE,
      unmapped_columns: unmapped,
      new_columns: unmapped.filter((column) => !this.knownColumns.includes(column)),
      rows_read: this.rowsRead,
      rows_failed: this.rowsFailed,
      row_errors: samples.map(({ column, line, message }) => ({
        locator: locatorOf(this.inputName, line),
        column,
        message
      }))
    }
  }
}
