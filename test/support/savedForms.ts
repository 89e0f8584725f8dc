const TABLE = [
  ["code", "legal name", "score", "price", "active", "since"],
  ["NA", "Café, Namib", "1500", "12.50", "true", "2024-01-31"],
  ["null", "None", "12", "0.25", "false", "2023-12-25"],
  ["007", 'The "Best"', "", "1000.00", "true", "2020-02-29"]
]

export const RECORDS = [TABLE[3].with(2, null), TABLE[1], TABLE[2]]

const quote = (cell) => `"${cell.replaceAll('"', '""')}"`

const save = (table, { delimiter = ",", end = "\n", pad = "" } = {}) =>
  table
    .map((row) => row.map((cell) => pad + (/[",;|\t]/.test(cell) ? quote(cell) : cell) + pad).join(delimiter) + end)
    .join("")

const replacing = (replacements) => save(TABLE.map((row) => row.map((cell) => replacements[cell] ?? cell)))

export const CLEAN = save(TABLE)

/** One table, as people and programs save it. */
export const SAVED_FORMS = {
  "a byte-order mark": `\ufeff${CLEAN}`,
  "a byte-order mark before a quote": `\ufeff${TABLE.map((row) => row.map(quote).join(",")).join("\n")}`,
  "Windows line ends": save(TABLE, { end: "\r\n" }),
  "old Mac line ends": save(TABLE, { end: "\r" }),
  "mixed line ends": CLEAN.replace("\n", "\r\n").replace(/\n$/, "\r"),
  "no last line end": CLEAN.trimEnd(),
  semicolons: save(TABLE, { delimiter: ";" }),
  tabs: save(TABLE, { delimiter: "\t" }),
  bars: save(TABLE, { delimiter: "|" }),
  "spaces around cells": save(TABLE, { pad: " " }),
  "headers in another case": save(
    TABLE.with(
      0,
      TABLE[0].map((name) => name.toUpperCase())
    )
  ),
  "columns in another order": save(TABLE.map((row) => row.toReversed())),
  "blank rows": `\n${CLEAN.replaceAll("\n", "\n\n  \n")}`,
  "rows of bare separators": `,,,,,\n${CLEAN},,,,,\n,,`,
  "a trailing separator": save(TABLE, { end: ",\n" }),
  "a trailing separator on the header alone": CLEAN.replace("\n", ",\n"),
  "a trailing separator on the rows alone": save(TABLE.slice(0, 1)) + save(TABLE.slice(1), { end: ",\n" }),
  "a sep= line": `sep=;\r\n${save(TABLE, { delimiter: ";" })}`,
  "a title": `Suppliers, as of March\n\n${CLEAN}`,
  "a title padded with separators": `Suppliers;;;;;\n;;;;;\n${save(TABLE, { delimiter: ";" })}`,
  "the header repeated": save([...TABLE.slice(0, 2), TABLE[0], ...TABLE.slice(2)]),
  "decomposed accents": CLEAN.normalize("NFD"),
  exponents: replacing({ 1500: "1.5E3", "1000.00": "1E+3" }),
  "12.0 for an integer": replacing({ 12: "12.0" }),
  "TRUE and yes": replacing({ true: "TRUE", false: "no" }),
  "dates that can mean one day only": replacing({ "2024-01-31": "31/01/2024", "2023-12-25": "Dec 25, 2023" })
}
