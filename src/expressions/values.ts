/** From the text of a cell or a stored value to CEL, and back. */
import type { CelError, CelInput, CelValue } from "@bufbuild/cel"
import { isLosslessNumber, parse } from "lossless-json"
import { readList } from "../values/json.js"
import { type Conventions, parserFor } from "../values/parsers.js"
import type { ValueType } from "../values/types.js"
import { Fault, orUnfit, Unfit } from "./Fault.js"
import { doubleOf } from "./functions.js"
import { cel } from "./library.js"
import { celDuration, celTimestamp, timeText } from "./times.js"

const NO_TEXT = new Fault("The expression gives a type, or a value that cannot be stored")

const fromJson = (value: unknown): CelInput => {
  if (isLosslessNumber(value)) {
    const integer = /^-?\d{1,19}$/.test(value.value) ? BigInt(value.value) : undefined
    if (integer !== undefined && integer === BigInt.asIntN(64, integer)) return integer
    return doubleOf(value.value, { decimalSeparator: "." })
  }
  if (typeof value !== "object" || value === null) return value as CelInput
  if (Array.isArray(value)) return value.map(fromJson)
  return new Map(Object.entries(value).map(([name, member]) => [name, fromJson(member)]))
}

/** A value that CEL cannot hold is an error only for an expression that gets as far as reading it. */
const orError = (read: () => CelInput): CelInput | CelError => {
  try {
    return read()
  } catch (error) {
    return cel().celError(error)
  }
}

const readerOf = (type: ValueType, conventions: Conventions): ((text: string) => CelInput) => {
  const parser = parserFor(type, conventions)
  const canonical = (text: string) => orUnfit(parser(text), text)
  switch (type.name) {
    case "integer":
      return (text) => BigInt(canonical(text))
    case "decimal":
    case "float":
      return (text) => doubleOf(text, { decimalSeparator: "." })
    case "boolean":
      return (text) => canonical(text) === "true"
    case "date":
      return (text) => celTimestamp(`${canonical(text)}T00:00:00.000000Z`)
    case "timestamp":
      return (text) => celTimestamp(canonical(text))
    case "duration":
      return (text) => celDuration(canonical(text))
    case "json":
    case "tuple":
      return (text) => fromJson(parse(canonical(text)))
    case "array": {
      const read = readerOf(type.of, conventions)
      return (text) =>
        (readList(canonical(text)) as Array<string | null>).map((element) => (element === null ? null : read(element)))
    }
    default:
      return (text) => (conventions.exactText ? text : text.normalize("NFC"))
  }
}

/** Reads text of a type as a variable. The empty text is null. */
export const variableReader = (type: ValueType, conventions: Conventions): ((text: string) => CelInput | CelError) => {
  const read = readerOf(type, { ...conventions, decimalSeparator: undefined })
  return (text) => (text === "" ? null : orError(() => read(text)))
}

/** As JSON. `onDouble` sees each double in it. */
export const jsonText = (value: CelValue, onDouble: (value: number) => void): string => {
  const { isCelList, isCelMap, isCelUint } = cel()
  if (value === null || typeof value === "boolean" || typeof value === "bigint") return String(value)
  if (typeof value === "number") return (onDouble(value), String(value))
  if (isCelUint(value)) return String(value.value)
  if (isCelList(value)) return `[${Array.from(value, (element) => jsonText(element, onDouble)).join(",")}]`
  if (!isCelMap(value)) return JSON.stringify(cellText(value, onDouble))
  const members = Array.from(
    value,
    ([key, member]) => `${JSON.stringify(cellText(key, onDouble))}:${jsonText(member, onDouble)}`
  )
  return `{${members.join(",")}}`
}

/** As a typed cell is spelled. */
export const cellText = (value: CelValue, onDouble: (value: number) => void): string => {
  if (value === null || typeof value === "string") return value ?? ""
  if (value instanceof Uint8Array) return `\\x${Buffer.from(value).toString("hex")}`
  if (cel().isCelType(value)) throw new Unfit(NO_TEXT)
  return timeText(value) ?? jsonText(value, onDouble)
}
