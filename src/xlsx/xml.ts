import { SaxesParser } from "saxes"
import { FileFault } from "../files/FileFault.js"

export type Attributes = Readonly<Record<string, string | undefined>>

/** Names come without their prefix, which some writers put on every element. */
export interface XmlHandlers {
  readonly open: (name: string, attributes: Attributes) => void
  /** `text` is what stands between the last tag and this one. */
  readonly close?: (name: string, text: string) => void
}

const MAX_DEPTH = 100
const LONGEST_TOKEN = 16 * 1024 * 1024

const local = (name: string): string => name.slice(name.indexOf(":") + 1)

/** Takes a document in pieces, and then undefined. No entity of its own is ever expanded. */
export const xmlReader = ({ close, open }: XmlHandlers): ((piece: Uint8Array | undefined) => void) => {
  const parser = new SaxesParser({ position: false, xmlns: false })
  const decoder = new TextDecoder("utf-8", { fatal: true })
  let [depth, sinceTag, text] = [0, 0, ""]
  parser.on("opentag", ({ attributes, name }) => {
    if (++depth > MAX_DEPTH) throw new FileFault(`Its XML is nested more than ${MAX_DEPTH} levels deep. Save it again.`)
    sinceTag = 0
    text = ""
    open(local(name), attributes)
  })
  parser.on("text", (more) => (text += more))
  parser.on("cdata", (more) => (text += more))
  parser.on("closetag", ({ name }) => {
    depth--
    close?.(local(name), text)
    text = ""
  })
  // The parser's own messages may quote the document.
  parser.on("error", () => {
    throw new Error("its XML is not well formed")
  })
  return (piece) => {
    if (piece === undefined) return void parser.close()
    parser.write(decoder.decode(piece, { stream: true }))
    if ((sinceTag += piece.length) > LONGEST_TOKEN) {
      throw new FileFault("It has a text of more than 16 MiB. Shorten it.")
    }
  }
}

/** Characters that XML cannot hold are written as `_x000D_`. */
export const unescaped = (text: string): string =>
  text.includes("_x")
    ? text.replace(/_x([\da-fA-F]{4})_/g, (_, code: string) => String.fromCharCode(parseInt(code, 16)))
    : text

/** Joins the runs of a rich text, without the guides to pronunciation that Japanese workbooks hold beside them. */
export class RichText {
  private text = ""
  private isGuide = false

  open(name: string): void {
    if (name === "rPh") this.isGuide = true
  }

  close(name: string, text: string): void {
    if (name === "rPh") this.isGuide = false
    else if (name === "t" && !this.isGuide) this.text += unescaped(text)
  }

  take(): string {
    const { text } = this
    this.text = ""
    return text
  }
}
