import { normalizeEncoding } from "@exodus/bytes/encoding-lite.js"
import type * as Schema from "effect/Schema"
import { fromText } from "../yaml/scalars.js"

/** A label of the WHATWG Encoding Standard, as its canonical name. */
export const EncodingName: Schema.Schema<string> = fromText(
  "an encoding such as utf-8, windows-1252, utf-16le or shift_jis",
  (label) => {
    const name = normalizeEncoding(label)
    return name === null || name === "replacement" ? undefined : name
  }
)
