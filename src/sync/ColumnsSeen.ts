import { listed, quoted } from "../text/phrases.js"

interface Input {
  readonly columns: ReadonlyArray<string>
  readonly absentColumns?: () => ReadonlyArray<string>
}

/**
 * The columns of an incremental run's inputs. A few records may well all lack an optional key, so that fails the run
 * only when it reads everything, or when a new key has come at the same time, as in a rename.
 */
export class ColumnsSeen {
  private readonly inputs: Array<Input> = []

  /** `known` is undefined when the run reads everything. */
  constructor(private readonly known: ReadonlyArray<string> | undefined) {}

  add({ absentColumns, columns }: Input): void {
    this.inputs.push({ absentColumns, columns })
  }

  all(): Array<string> {
    return [...new Set([...(this.known ?? []), ...this.inputs.flatMap(({ columns }) => columns)])]
  }

  /** Call it once the rows have been read. */
  fault(): string | undefined {
    const absent = this.inputs
      .map(({ absentColumns }) => absentColumns?.() ?? [])
      .reduce((common, next) => common.filter((column) => next.includes(column)))
    const found = this.all().filter((column) => !absent.includes(column) && !this.known?.includes(column))
    if (absent.length === 0 || (this.known !== undefined && found.length === 0)) return undefined
    const missing = `No record has the column ${absent.map(quoted).join(" or ")}`
    return this.known === undefined
      ? `${missing}. The columns found are: ${listed(found.map(quoted))}. Correct the mapping.`
      : `${missing}, and ${listed(found.map(quoted))} is new. If it was renamed, correct the mapping; otherwise sync with --full.`
  }
}
