import type { ArrayType, ScalarType } from "../values/types.js"
import type { Lexicon, Token } from "./tokens.js"

/** What a watermark is compared with. `local` is a time without a zone, and `instant` one with. */
export type Ordering = "integer" | "decimal" | "float32" | "date" | "local" | "instant" | "binary"

/** How one type of a database is fetched, so that its values arrive exactly. */
export interface ColumnType {
  /** As the database calls it. */
  readonly typeName: string
  /** Absent for a number whose digits the database does not limit. */
  readonly type: ScalarType | ArrayType | undefined
  /** The expression to select, where the column itself would lose something. */
  readonly select?: (column: string) => string
  /** From the text that arrives, which is not empty, to the cell. */
  readonly read?: (text: string) => string
  /** The database fills it up with spaces. */
  readonly isPadded?: boolean
  /** No one expression gives all of its values exactly. */
  readonly needsCast?: boolean
  /** Absent where the column cannot be a watermark. */
  readonly ordering?: Ordering
  /** As a cell: the lowest value that an open transaction may still commit, where the database tells. */
  readonly ceiling?: string | undefined
  /** The condition that the column is at or after a value, which is spelled as a cell is, or has no value. */
  readonly from?: (column: string, value: string) => string
}

export interface Column extends ColumnType {
  readonly name: string
}

/** A query, made fit to stand in a FROM clause. */
export interface Derived {
  /** What has to come before the outer SELECT. */
  readonly prefix: string
  readonly body: string
}

export interface Dialect {
  readonly title: string
  readonly lexicon: Lexicon
  readonly quote: (name: string) => string
  readonly mostNameParts: number
  readonly derive?: (query: string, tokens: ReadonlyArray<Token>) => Derived
}

export const atOrAfter = (column: string, literal: string): string => `${column} >= ${literal} OR ${column} IS NULL`
