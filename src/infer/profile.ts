import type { FileFormat } from "../schema/sourceDefinition.js"
import type { InferredColumn } from "./columnTypes.js"

/** What a whole file turned out to hold. */
export interface Profile {
  readonly description: string
  readonly rows: number
  readonly columns: ReadonlyArray<InferredColumn>
  /** Positions among the columns. */
  readonly key: ReadonlyArray<number>
  /** What its Source has to say about it. */
  readonly format: Partial<FileFormat>
  /** What a person should know before the first sync. */
  readonly notes: ReadonlyArray<string>
}
