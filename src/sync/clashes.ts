import { locatorOf, type RowError } from "./rows.js"

const MOST_NAMED = 3

/** An error for each of the rows that share what only one may have. Each names the others, and none quotes the value. */
export const clashErrors = (
  inputName: string,
  lines: ReadonlyArray<number>,
  column: string | null,
  explain: (others: string) => string
): Array<RowError> =>
  lines.map((line) => {
    const named = lines
      .slice(0, MOST_NAMED + 1)
      .filter((other) => other !== line)
      .slice(0, MOST_NAMED)
    const others = named.map((other) => locatorOf(inputName, other)).join(", ")
    return { line, column, message: explain(lines.length - 1 > named.length ? `${others} and more` : others) }
  })
