import { zipSync } from "fflate"
import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { newFolder } from "./databases.js"
import { readFolder } from "./reading.js"

export const escaped = (text) =>
  text.replace(/[&<"]/g, (character) => `&#${character.charCodeAt(0)};`).replaceAll("\0", "_x0000_")

/** A cell is text, a number, null for none, or `{ xml }` with all that follows its reference. */
const cellXml = (cell, reference) =>
  cell === null
    ? ""
    : typeof cell === "string"
      ? `<c r="${reference}" t="inlineStr"><is><t>${escaped(cell)}</t></is></c>`
      : `<c r="${reference}" ${cell.xml ?? `><v>${cell}</v>`}</c>`

const sheetXml = (rows) =>
  `<worksheet><sheetData>${rows
    .map(
      (cells, row) =>
        `<row r="${row + 1}">${cells.map((cell, column) => cellXml(cell, String.fromCharCode(65 + column) + (row + 1))).join("")}</row>`
    )
    .join("")}</sheetData></worksheet>`

const linksXml = (links) =>
  `<Relationships>${links.map(([type, target]) => `<Relationship Id="${target}" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/${type}" Target="${target}"/>`).join("")}</Relationships>`

/** `sheets` has rows or XML by name. Style n + 1 has the nth of `formats`, which is a code or a built-in's number. */
export const workbook = (sheets, { formats = [], is1904 = false, level = 6, strings = [] } = {}) => {
  const names = Object.keys(sheets)
  const idOf = (format, index) => (typeof format === "number" ? format : 164 + index)
  const parts = {
    "_rels/.rels": linksXml([["officeDocument", "xl/workbook.xml"]]),
    "xl/workbook.xml": `<workbook><workbookPr date1904="${Number(is1904)}"/><sheets>${names.map((name) => `<sheet name="${name}" state="${name === "Hidden" ? "hidden" : "visible"}" r:id="sheets/${name}.xml"/>`).join("")}</sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": linksXml([
      ["styles", "/xl/styles.xml"],
      ["sharedStrings", "strings.xml"],
      ...names.map((name) => ["worksheet", `sheets/${name}.xml`])
    ]),
    "xl/strings.xml": `<sst>${strings.map((xml) => `<si>${xml}</si>`).join("")}</sst>`,
    "xl/styles.xml": `<styleSheet><numFmts>${formats.map((code, index) => (typeof code === "string" ? `<numFmt numFmtId="${idOf(code, index)}" formatCode="${escaped(code)}"/>` : "")).join("")}</numFmts><cellStyleXfs><xf numFmtId="14"/></cellStyleXfs><cellXfs>${[0, ...formats.map(idOf)].map((id) => `<xf numFmtId="${id}"/>`).join("")}</cellXfs></styleSheet>`,
    ...Object.fromEntries(
      Object.entries(sheets).map(([name, rows]) => [
        `xl/sheets/${name}.xml`,
        typeof rows === "string" ? rows : sheetXml(rows)
      ])
    )
  }
  return Buffer.from(
    zipSync(Object.fromEntries(Object.entries(parts).map(([path, xml]) => [path, Buffer.from(xml)])), { level })
  )
}

export const readWorkbook = (bytes, { name = "items.xlsx", source, ...request } = {}) => {
  const folder = newFolder()
  writeFileSync(join(folder, name), bytes)
  return readFolder(folder, { source: { type: "xlsx", path: name, ...source }, ...request })
}
