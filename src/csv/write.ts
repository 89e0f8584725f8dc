// Spaces at either end need quotes too, since a reader drops them from an unquoted cell.
const NEEDS_QUOTES = /[",\r\n]|^\s|\s$/

const csvCell = (value: string | null): string =>
  value === null ? "" : NEEDS_QUOTES.test(value) ? `"${value.replaceAll('"', '""')}"` : value

export const csvLine = (values: ReadonlyArray<string | null>): string => {
  let line = csvCell(values[0] ?? null)
  for (let index = 1; index < values.length; index++) line += "," + csvCell(values[index]!)
  return line + "\n"
}
