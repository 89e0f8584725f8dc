export interface SourceRow {
  /** Where the row starts in its file. With the file's name it is the row's locator. */
  readonly line: number
  readonly cells: ReadonlyArray<string>
  /** Under one layout, two rows with the same bytes here have the same cells in every wanted column. */
  readonly identity: Uint8Array
}

export interface RowError {
  readonly line: number
  readonly column: string | null
  readonly message: string
  /** The row's stored key, when that much could be read. */
  readonly key?: string | undefined
}

export interface RowBatch {
  /**
   * Whoever uses them up takes them out. A stream keeps hold of batches that it is done with until the next full
   * garbage collection, and copying their rows meanwhile costs a million-row load half a second.
   */
  readonly rows: Array<SourceRow>
  /** Rows that could not be split into the header's cells. */
  readonly errors: ReadonlyArray<RowError>
  /** How many rows the caller's `Skip` took. */
  readonly skipped: number
  /** How much of the input has been read, from 0 to 1. */
  readonly progress: number
}

/** Asked before a row is parsed, where the format allows. True leaves the row out of its batch. */
export type Skip = (identity: Uint8Array, line: number) => boolean

export const locatorOf = (inputName: string, line: number): string => `${inputName}:${line}`

export interface Progress {
  readonly rows: number
  /** How much of the input has been read, from 0 to 1. */
  readonly fraction: number
}
