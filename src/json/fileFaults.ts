import type { Flaw } from "./document.js"
import { JsonFault } from "./syntax.js"

const MESSAGES = {
  not_utf8:
    "The file is not utf-8 text. Save it as UTF-8, or name its encoding, such as utf-16le, in the Source's encoding.",
  empty: "The file is empty. Export it again.",
  cut: "The file ends inside a value, as if it was cut off. Export it again.",
  several: "The file holds one JSON value after another. For a record on each line, set type: jsonl."
}

export const fileFault = (flaw: Flaw, line?: number): JsonFault =>
  flaw.kind === "syntax"
    ? new JsonFault(
        `This is not valid JSON${flaw.column ? ` at column ${flaw.column}` : ""}. ${flaw.advice}.`,
        flaw.line
      )
    : new JsonFault(MESSAGES[flaw.kind], line)
