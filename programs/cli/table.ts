import stringWidth from "string-width"
import { defused, isTerminal } from "./output.js"

export type Cell = string | number | null

const GAP = "  "
const WIDEST_ON_TERMINAL = 40

export const cellText = (cell: Cell): string =>
  defused(String(cell ?? "").replace(/[\t\n\r]/g, (character) => JSON.stringify(character).slice(1, -1)))

const cut = (text: string, width: number): string => {
  if (stringWidth(text) <= width) return text
  const characters = Array.from(text.slice(0, 4 * width))
  while (stringWidth(characters.join("")) >= width) characters.pop()
  return `${characters.join("")}…`
}

export interface Layout {
  readonly heading: ReadonlyArray<string>
  readonly line: (row: ReadonlyArray<Cell>) => string
  readonly hiddenColumns: number
}

/** Sizes the columns to the sample. With `fit`, a terminal gets cut cells, and only the columns that it has room for. */
export const layOut = (
  header: ReadonlyArray<string>,
  sample: ReadonlyArray<ReadonlyArray<Cell>>,
  fit = false
): Layout => {
  const isFitted = fit && isTerminal
  const widths = header.map((name, column) =>
    sample.reduce<number>(
      (widest, row) =>
        Math.max(widest, Math.min(stringWidth(cellText(row[column] ?? null)), isFitted ? WIDEST_ON_TERMINAL : 100)),
      stringWidth(cellText(name))
    )
  )
  let used = -GAP.length
  const shown = widths.filter(
    (width, column) => (used += width + GAP.length) <= (process.stdout.columns || 80) || column === 0 || !isFitted
  )
  const line = (row: ReadonlyArray<Cell>): string =>
    shown
      .map((width, column) => {
        const text = isFitted ? cut(cellText(row[column] ?? null), width) : cellText(row[column] ?? null)
        return text + " ".repeat(Math.max(0, width - stringWidth(text)))
      })
      .join(GAP)
      .trimEnd()
  return {
    heading: [line(header), line(shown.map((width) => "-".repeat(width)))],
    line,
    hiddenColumns: widths.length - shown.length
  }
}

export const table = (header: ReadonlyArray<string>, rows: ReadonlyArray<ReadonlyArray<Cell>>): Array<string> => {
  const { heading, line } = layOut(header, rows)
  return [...heading, ...rows.map(line)]
}

export const shortTime = (time: string): string => `${time.slice(0, 19)}Z`
