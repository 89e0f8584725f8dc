import { ColumnEvidence } from "../infer/ColumnEvidence.js"
import { NumberEvidence } from "../infer/NumberEvidence.js"
import { grouped } from "../text/phrases.js"
import type { ScalarType } from "../values/types.js"
import { MAX_COLUMNS, visitRecord, type Visitor } from "./records.js"
import { type RecordTexts, textOf } from "./spans.js"
import { JsonFault } from "./syntax.js"
import { cellOf, isNested } from "./values.js"

class Values {
  readonly kinds = new Set<"json" | "boolean" | "number" | "string">()
  private readonly numbers = new NumberEvidence(".")
  private readonly strings = new ColumnEvidence("")

  add(value: unknown): void {
    if (value === null) return
    if (isNested(value)) this.kinds.add("json")
    else if (typeof value === "boolean") this.kinds.add("boolean")
    else if (typeof value === "string") {
      this.kinds.add("string")
      this.strings.add(value)
    } else {
      this.kinds.add("number")
      // In a CSV file, -0 and 1e5 are taken for codes.
      this.numbers.add(
        cellOf(value)
          .replace(/^-0$/, "0")
          .replace(/e(?=\d)/i, "e+")
      )
    }
  }

  /** Undefined where the text has to tell, since JSON has no dates. */
  type(): ScalarType | undefined {
    const { kinds, numbers, strings } = this
    if (kinds.has("json")) return { name: "json" }
    if (kinds.size > 1) return { name: "string" }
    if (kinds.has("boolean")) return { name: "boolean" }
    if (kinds.has("number")) return numbers.type() ?? { name: "string" }
    const mayMislead = strings.isBoolean || (strings.withPoint.type() ?? strings.withComma.type()) !== undefined
    return strings.filled > 0 && mayMislead ? { name: "string" } : undefined
  }
}

export interface Columns {
  readonly names: ReadonlyArray<string>
  readonly types?: ReadonlyMap<string, ScalarType>
}

/** Finds the columns of records, in the order they first appear, and the types that JSON gives them. */
export class ColumnSurvey {
  private readonly columns = new Map<string, Values>()
  private readonly branches = new Set<string>()
  private firstProblem: JsonFault | undefined

  constructor(private readonly separator: string | undefined) {}

  private readonly visit: Visitor = (column, value, isBranch) => {
    if (this.isFull) return
    if (isBranch) return void this.branches.add(column)
    if (!this.columns.has(column)) this.columns.set(column, new Values())
    this.columns.get(column)!.add(value)
  }

  private get isFull(): boolean {
    return this.columns.size + this.branches.size > MAX_COLUMNS
  }

  add({ bytes, spans }: RecordTexts): JsonFault | undefined {
    for (const span of spans) {
      const problem = visitRecord(textOf(bytes, span), this.separator, this.visit)
      if (problem !== undefined) this.firstProblem ??= new JsonFault(`${problem}.`, span.line)
    }
    return this.isFull
      ? new JsonFault(`The records have more than ${grouped(MAX_COLUMNS)} different keys. Write their Source by hand.`)
      : undefined
  }

  result(): Columns | JsonFault {
    // An object that is null in some records is not a column besides its members.
    const columns = [...this.columns].filter(([name, { kinds }]) => kinds.size > 0 || !this.branches.has(name))
    if (columns.length === 0) {
      return this.firstProblem ?? new JsonFault("There is no record with a key, so there are no columns. Add one.")
    }
    const types = columns.flatMap(([name, values]) => {
      const type: ScalarType | undefined = this.branches.has(name) ? { name: "json" } : values.type()
      return type === undefined ? [] : [[name, type] as const]
    })
    return { names: columns.map(([name]) => name), types: new Map(types) }
  }
}
