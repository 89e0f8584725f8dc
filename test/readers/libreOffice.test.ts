import { execFileSync } from "node:child_process"
import { readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { pathToFileURL } from "node:url"
import { beforeAll, expect, test } from "vitest"
import { newFolder } from "../support/databases.js"
import { withLibreOffice } from "../support/needs.js"
import { readWorkbook } from "../support/workbooks.js"

const cell = (attributes, text = "") => `<table:table-cell ${attributes}>${text}</table:table-cell>`
const words = (text) => cell('office:value-type="string"', `<text:p>${text}</text:p>`)
const valued = (type, value, style) =>
  cell(
    `table:style-name="${style}" office:value-type="${type}" office:${type === "float" ? "" : `${type}-`}value="${value}"`
  )
const formula = (text) => cell(`table:formula="of:=${text}"`)

/** A cell as LibreOffice is given it, and as it should arrive. */
const CELLS = {
  rich: [words('Köln <text:span text:style-name="bold">&amp; 😀</text:span></text:p><text:p>two'), "Köln & 😀\ntwo"],
  digits: [words("007"), "007"],
  sum: [formula("0.1+0.2"), "0.3"],
  third: [formula("1/3"), "0.333333333333333"],
  joined: [formula("&quot;a&quot;&amp;1"), "a1"],
  blank: [formula("&quot;&quot;"), ""],
  gap: [cell(""), ""],
  zip: [valued("float", 501, "zip"), "00501"],
  flag: [valued("boolean", true, "flag"), "true"],
  day: [valued("date", "2024-02-29", "day"), "2024-02-29"],
  early: [valued("date", "1900-01-01", "day"), "1900-01-01"],
  earlier: [valued("date", "1815-12-10", "day"), "1815-12-10"],
  moment: [valued("date", "2024-03-31T02:30:59.123", "moment"), "2024-03-31T02:30:59.123"],
  clock: [valued("time", "PT13H05M", "clock"), "13:05:00"]
}

const DAY = "<number:day/><number:text>.</number:text><number:month/><number:text>.</number:text><number:year/>"
const CLOCK = "<number:hours/><number:text>:</number:text><number:minutes/>"
const FORMATS = {
  zip: ["number", '<number:number number:decimal-places="0" number:min-integer-digits="5"/>'],
  flag: ["boolean", "<number:boolean/>"],
  day: ["date", DAY],
  moment: ["date", `${DAY}<number:text> </number:text>${CLOCK}`],
  clock: ["time", CLOCK]
}
const SPACES = {
  office: "office:1.0",
  table: "table:1.0",
  text: "text:1.0",
  style: "style:1.0",
  number: "datastyle:1.0",
  fo: "xsl-fo-compatible:1.0",
  of: "of:1.2"
}

const spreadsheet = (dayZero) => {
  const rows = [
    [words("A title")],
    [cell("")],
    Object.keys(CELLS).map(words),
    Object.values(CELLS).map(([xml]) => xml),
    [words("broken"), formula("1/0")]
  ]
  const spaces = Object.entries(SPACES).map(
    ([name, urn]) => `xmlns:${name}="urn:oasis:names:tc:opendocument:xmlns:${urn}"`
  )
  const styles = Object.entries(FORMATS).map(
    ([name, [type, xml]]) =>
      `<number:${type}-style style:name="N${name}">${xml}</number:${type}-style>` +
      `<style:style style:name="${name}" style:family="table-cell" style:data-style-name="N${name}"/>`
  )
  return `<?xml version="1.0" encoding="UTF-8"?>
    <office:document ${spaces.join(" ")} office:version="1.2" office:mimetype="application/vnd.oasis.opendocument.spreadsheet">
    <office:automatic-styles>${styles.join("")}
    <style:style style:name="bold" style:family="text"><style:text-properties fo:font-weight="bold"/></style:style>
    </office:automatic-styles><office:body><office:spreadsheet>
    <table:calculation-settings><table:null-date table:date-value="${dayZero}"/></table:calculation-settings>
    <table:table table:name="Data">${rows.map((cells) => `<table:table-row>${cells.join("")}</table:table-row>`).join("")}
    </table:table></office:spreadsheet></office:body></office:document>`
}

withLibreOffice("workbooks from LibreOffice", () => {
  const EPOCHS = ["1899-12-30", "1904-01-01"]
  let folder
  beforeAll(() => {
    folder = newFolder()
    for (const epoch of EPOCHS) writeFileSync(join(folder, `${epoch}.fods`), spreadsheet(epoch))
    const profile = `-env:UserInstallation=${pathToFileURL(join(folder, "profile"))}`
    const files = EPOCHS.map((epoch) => `${epoch}.fods`)
    execFileSync("soffice", [profile, "--headless", "--convert-to", "xlsx", ...files], { cwd: folder, stdio: "pipe" })
  })

  test.each(EPOCHS)("cells arrive as the sheet shows them, counting days from %s", async (epoch) => {
    const { errors, rows } = await readWorkbook(readFileSync(join(folder, `${epoch}.xlsx`)))
    expect(rows).toEqual([Object.fromEntries(Object.entries(CELLS).map(([name, [, text]]) => [name, text]))])
    expect(errors).toEqual([{ line: 5, column: "digits", message: expect.stringContaining("#DIV/0!") }])
  })
})
