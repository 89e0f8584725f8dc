/** The benchmark's files. Each cell is a function of its row's number, so a changed file differs only where it should. */
import { closeSync, openSync, writeSync } from "node:fs"

/** A well-mixed whole number below `limit`. */
const draw = (row, salt, limit) => {
  let bits = Math.imul(row + 1, 0x9e3779b1) ^ Math.imul(salt + 1, 0x7feb352d)
  bits = Math.imul(bits ^ (bits >>> 16), 0x21f0aaad)
  bits = Math.imul(bits ^ (bits >>> 15), 0x735a2d97)
  return ((bits ^ (bits >>> 15)) >>> 0) % limit
}
const one = (row, salt, choices) => choices[draw(row, salt, choices.length)]

const PARTS = "ar bel cas dor en fal gin hov is jor kel lin mos nel ot pra rud sel tav ur vik wes".split(" ")
const TRADES = "Castings Freight Polymers Tools Lenses Produce Fabrics Controls".split(" ")
const FORMS = "GmbH Ltd S.r.l. Oy LLC N.V.".split(" ")
const PLACES =
  "DE:Köln DE:Bremen FR:Nantes IT:Genova SE:Göteborg US:Denver US:Boston BR:Brasília JP:Nagoya PL:Wrocław NA:Oshakati IN:Kochi"
    .split(" ")
    .map((place) => place.split(":"))

const word = (row, salt) => one(row, salt, PARTS) + one(row, salt + 100, PARTS) + one(row, salt + 200, PARTS)
const money = (row, salt) => `${draw(row, salt, 1_000_000)}.${String(draw(row, salt + 100, 100)).padStart(2, "0")}`
const day = (row, salt) => new Date(Date.UTC(2010, 0, 1 + draw(row, salt, 5800))).toISOString().slice(0, 10)

const suppliers = {
  title: "10 columns, a tenth of the rows with a quote, one key column",
  key: ["supplier_code"],
  columns: {
    supplier_code: "text",
    legal_name: "text",
    country: "text",
    city: "text",
    email: "text",
    tier: "text",
    risk_score: "integer",
    credit_limit: "numeric(12,2)",
    active: "boolean",
    onboarded_on: "date"
  },
  line: (row, isChanged) => {
    const stem = word(row, 1)
    const name = `${stem[0].toUpperCase()}${stem.slice(1)} ${one(row, 2, TRADES)}`
    const [country, city] = one(row, 3, PLACES)
    return [
      `SUP-${String(row).padStart(8, "0")}`,
      draw(row, 4, 10) === 0 ? `"${name}, Inc."` : `${name} ${one(row, 5, FORMS)}`,
      country,
      isChanged ? `New ${city}` : city,
      draw(row, 6, 20) === 0 ? "" : `sales@${stem}.example`,
      one(row, 7, ["gold", "silver", "bronze"]),
      draw(row, 8, 100) + Number(isChanged),
      money(row, 9),
      draw(row, 10, 10) > 0,
      day(row, 11)
    ].join(",")
  }
}

const WIDE_CELLS = [
  ["text", word],
  ["integer", (row, salt) => draw(row, salt, 100_000)],
  ["text", (row, salt) => `${one(row, salt, PLACES)[1]}, ${one(row, salt, TRADES)}`],
  ["numeric(12,2)", money],
  ["date", day],
  ["boolean", (row, salt) => draw(row, salt, 2) === 0]
]
const wideCells = Array.from({ length: 57 }, (_, index) => WIDE_CELLS[index % WIDE_CELLS.length])

const wide = {
  title: "60 columns, every field quoted, a key of two columns",
  key: ["order_no", "line_no"],
  columns: {
    order_no: "text",
    line_no: "integer",
    quantity: "integer",
    ...Object.fromEntries(wideCells.map(([type], index) => [`field_${index + 1}`, type]))
  },
  line: (row, isChanged) => {
    const own = [`PO-${Math.floor(row / 12)}`, (row % 12) + 1, draw(row, 0, 500) + Number(isChanged)]
    return `"${[...own, ...wideCells.map(([, cell], index) => cell(row, index + 1))].join('","')}"`
  }
}

export const SHAPES = { suppliers, wide }

/** Writes the rows in shuffled order, and gives how many of them are changed. */
export const writeFile = (path, shape, rows, changedPercent) => {
  const order = Uint32Array.from({ length: rows }, (_, row) => row)
  for (let last = rows - 1; last > 0; last--) {
    const other = draw(last, 999, last + 1)
    ;[order[last], order[other]] = [order[other], order[last]]
  }
  const file = openSync(path, "w")
  writeSync(file, `${Object.keys(shape.columns).join(",")}\n`)
  const isChanged = (row) => draw(row, 998, 100) < changedPercent
  for (let start = 0; start < rows; start += 5000) {
    writeSync(
      file,
      Array.from(order.subarray(start, start + 5000), (row) => `${shape.line(row, isChanged(row))}\n`).join("")
    )
  }
  closeSync(file)
  return order.filter(isChanged).length
}
