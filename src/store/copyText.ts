import type { MappingPlan } from "../mapping/plan.js"
import type { MappedRow } from "../mapping/rows.js"
import type { Digester } from "../sync/digests.js"
import { sqlWriter } from "../values/encodings.js"

const TAB = 0x09
const LF = 0x0a
const CR = 0x0d
const BACKSLASH = 0x5c
const HEX = Buffer.from("0123456789abcdef")

/** The columns of `live` that `copyEncoder` writes, in its order. */
export const copyColumns = (plan: MappingPlan): string =>
  ["rev", "branch", "source", "digest", "locator", "key", ...plan.fields.map(({ attribute }) => attribute.column)].join(
    ", "
  )

/** Writes a tab and the text, escaped for COPY, as UTF-8. A loop beats `Buffer.write` on short cells, by its call's cost. */
const writeCell = (bytes: Buffer, at: number, text: string): number => {
  bytes[at++] = TAB
  for (let index = 0; index < text.length; index++) {
    const unit = text.charCodeAt(index)
    if (unit >= 0x80) return at + bytes.write(text.slice(index).replace(/[\\\t\n\r]/g, "\\$&"), at)
    if (unit === BACKSLASH || unit === TAB || unit === LF || unit === CR) bytes[at++] = BACKSLASH
    bytes[at++] = unit
  }
  return at
}

/** Gives rows in the text format of COPY. */
export const copyEncoder = (
  plan: MappingPlan,
  owner: { readonly rev: number; readonly branch: number; readonly source: number },
  digest: Digester
): ((rows: ReadonlyArray<MappedRow>) => Uint8Array) => {
  const prefix = Buffer.from(`${owner.rev}\t${owner.branch}\t${owner.source}\t\\\\x`)
  const writers = plan.fields.map(({ attribute }) => sqlWriter(attribute.type))
  let bytes = Buffer.allocUnsafe(1 << 20)
  let at = 0
  const reserve = (size: number): void => {
    if (at + size > bytes.length) bytes = Buffer.concat([bytes.subarray(0, at)], 2 * (at + size))
  }
  return (rows) => {
    at = 0
    for (const { identity, key, line, values } of rows) {
      reserve(prefix.length + 64 + 3 * key.length)
      for (let index = 0; index < prefix.length; index++) bytes[at++] = prefix[index]!
      const digestBytes = digest(identity).bytes
      for (let index = 0; index < digestBytes.length; index++) {
        bytes[at++] = HEX[digestBytes[index]! >> 4]!
        bytes[at++] = HEX[digestBytes[index]! & 15]!
      }
      at = writeCell(bytes, writeCell(bytes, at, String(line)), key)
      for (let index = 0; index < writers.length; index++) {
        const value = values[index]!
        const text = value === null ? "" : writers[index]!(value)
        reserve(4 + 3 * text.length)
        at = writeCell(bytes, at, text)
        if (value === null) {
          bytes[at++] = BACKSLASH
          bytes[at++] = 0x4e
        }
      }
      bytes[at++] = LF
    }
    return Buffer.from(bytes.subarray(0, at))
  }
}
