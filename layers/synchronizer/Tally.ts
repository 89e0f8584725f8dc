import { NOTHING_DONE, type RunResult } from "../../src/sync/report.js"
import { locatorOf, type RowError } from "../../src/sync/rows.js"

/** What a run has found so far, kept outside its Effect so that a failed run can report it too. */
export class Tally {
  inputName = ""
  rowsRead = 0
  columns: Pick<RunResult, "unmapped_columns" | "new_columns"> = { unmapped_columns: [], new_columns: [] }
  private readonly errors: Array<RowError> = []

  constructor(private readonly maxErrors: number) {}

  get rowsFailed(): number {
    return this.errors.length
  }

  addErrors(errors: ReadonlyArray<RowError>): void {
    for (const error of errors) this.errors.push(error)
  }

  result(): RunResult {
    const samples = this.errors.toSorted((a, b) => a.line - b.line).slice(0, this.maxErrors + 1)
    return {
      ...NOTHING_DONE,
      ...this.columns,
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
