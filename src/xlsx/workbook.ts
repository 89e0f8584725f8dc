/** What has to be known of a workbook before one of its sheets is read. */
import { FileFault } from "../files/FileFault.js"
import { listed, quoted } from "../text/phrases.js"
import { BUILT_IN_FORMATS, type Epoch, type NumberWriter, numberWriter, plainNumber } from "./numbers.js"
import { type Attributes, RichText, type XmlHandlers } from "./xml.js"

/** Runs a whole part of the archive through the handlers. */
export type PartReader = (path: string, handlers: XmlHandlers) => Promise<void>

export interface Workbook {
  readonly sheet: { readonly name: string; readonly path: string }
  /** The names of its other sheets. */
  readonly others: ReadonlyArray<string>
  readonly strings: ReadonlyArray<string>
  readonly writers: ReadonlyArray<NumberWriter>
}

/** The attributes of each element with one of the names. `within` leaves out those that stand anywhere else. */
const elementsIn = async (
  read: PartReader,
  path: string,
  ...queries: Array<readonly [name: string, within: string]>
) => {
  const found = queries.map((): Array<Attributes> => [])
  const parents: Array<string> = []
  await read(path, {
    open: (name, attributes) => {
      found[queries.findIndex((query) => query[0] === name && query[1] === parents.at(-1))]?.push(attributes)
      parents.push(name)
    },
    close: () => parents.pop()
  })
  return found
}

const linksOf = async (read: PartReader, path: string) => {
  const [links] = await elementsIn(read, path.replace(/[^/]*$/, "_rels/$&.rels"), ["Relationship", "Relationships"])
  return links!.map(({ Id, Target = "", Type = "" }) => ({
    id: Id,
    type: Type.slice(Type.lastIndexOf("/") + 1),
    path: decodeURI(new URL(Target, `file:///${path}`).pathname.slice(1))
  }))
}

const stringsIn = async (read: PartReader, path: string): Promise<Array<string>> => {
  const strings: Array<string> = []
  const rich = new RichText()
  await read(path, {
    open: (name) => rich.open(name),
    // Each is copied, since a slice would keep alive all the XML around it.
    close: (name, text) => (name === "si" ? strings.push(Buffer.from(rich.take()).toString()) : rich.close(name, text))
  })
  return strings
}

const writersIn = async (read: PartReader, path: string, epoch: Epoch): Promise<Array<NumberWriter>> => {
  const [formats, styles] = await elementsIn(read, path, ["numFmt", "numFmts"], ["xf", "cellXfs"])
  const codes = [
    ...BUILT_IN_FORMATS,
    ...formats!.map(({ formatCode = "", numFmtId }) => [numFmtId, formatCode] as const)
  ]
  const writers = new Map(codes.map(([id, code]) => [id, numberWriter(code, epoch)]))
  return styles!.map(({ numFmtId }) => writers.get(numFmtId) ?? plainNumber)
}

/** Without a name, the sheet is the first that is not hidden. */
export const readWorkbook = async (read: PartReader, sheetName: string | undefined): Promise<Workbook> => {
  const path = (await linksOf(read, "")).find(({ type }) => type === "officeDocument")?.path ?? ""
  if (!path.endsWith(".xml")) throw new FileFault("The file is not an xlsx workbook. Save it as one.")
  const links = await linksOf(read, path)
  const [tabs, properties, versions] = await elementsIn(
    read,
    path,
    ["sheet", "sheets"],
    ["workbookPr", "workbook"],
    ["fileVersion", "workbook"]
  )
  const sheets = tabs!.flatMap((tab) => {
    const id = Object.entries(tab).find(([name]) => name.endsWith(":id"))?.[1]
    const link = links.find((link) => link.id === id && link.type === "worksheet")
    return link === undefined
      ? []
      : [{ name: tab.name ?? "", path: link.path, isShown: !/hidden/i.test(tab.state ?? "") }]
  })
  // A workbook cannot have two names that differ only in case.
  const sheet = sheets.find(({ isShown, name }) =>
    sheetName === undefined ? isShown : name.toLowerCase() === sheetName.toLowerCase()
  )
  if (sheet === undefined) {
    const known = listed(sheets.map(({ name }) => quoted(name))) || "none"
    const sought = sheetName === undefined ? "that is not hidden" : quoted(sheetName)
    throw new FileFault(`There is no sheet ${sought}. Set sheet to one of its sheets: ${known}.`)
  }
  const is1904 = /^(1|true)$/.test(properties![0]?.date1904 ?? "")
  const epoch = is1904 ? "1904" : versions![0]?.appName === "Calc" ? "1900 without a leap day" : "1900"
  const [strings, styles] = ["sharedStrings", "styles"].map((type) => links.find((link) => link.type === type)?.path)
  return {
    sheet,
    others: sheets.filter((other) => other !== sheet).map(({ name }) => name),
    strings: strings === undefined ? [] : await stringsIn(read, strings),
    writers: styles === undefined ? [] : await writersIn(read, styles, epoch)
  }
}
