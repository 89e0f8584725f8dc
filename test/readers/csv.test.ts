import { conforms } from "../support/conformance.js"

conforms(({ write }, rows) => {
  const cell = (value) => `"${(value ?? "").replaceAll('"', '""')}"`
  const text = [Object.keys(rows[0]), ...rows.map(Object.values)].map((row) => `${row.map(cell)}\n`).join("")
  write("items.csv", text)
  return {
    source: { type: "csv", path: "items.csv" },
    environment: { LOREBASE__SCRIBE__SOURCES__CSV__ALLOWED_ROOTS: "." },
    cut: () => write("items.csv", text.slice(0, text.indexOf("row 6000")))
  }
})
