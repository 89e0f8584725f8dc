/** From Parquet's physical values to text. hyparquet's own conversions round decimals and timestamps. */
import type { SchemaElement } from "hyparquet"
import { parseFloat16 } from "hyparquet/src/convert.js"
import { isUtf8 } from "node:buffer"
import { FileFault } from "../files/FileFault.js"
import { isoDate, isoTime } from "../files/isoTimes.js"
import { quoted } from "../text/phrases.js"
import { parseJson } from "../values/json.js"
import { Misfit } from "../values/Misfit.js"
import { parseType, type ScalarType } from "../values/types.js"

export interface Scalar {
  /** Takes the physical value. */
  readonly text: (value: never) => string
  /** Undefined where only the values can tell. */
  readonly type: ScalarType | undefined
}

const DIGITS = { MILLIS: 3, MICROS: 6, NANOS: 9 }
const MAX_SCALE = 1000

const bufferOf = ({ buffer, byteLength, byteOffset }: Uint8Array): Buffer => Buffer.from(buffer, byteOffset, byteLength)
const hexOf = (bytes: Uint8Array): string => bufferOf(bytes).toString("hex")

const utf8Reader = (column: string): ((bytes: Uint8Array) => string) => {
  // A page's values are views of one buffer. Wrapping each of them would cost more than decoding it.
  let page: Buffer = Buffer.alloc(0)
  return (bytes) => {
    if (bytes.buffer !== page.buffer) page = Buffer.from(bytes.buffer)
    const text = page.toString("utf8", bytes.byteOffset, bytes.byteOffset + bytes.length)
    if (!text.includes("\ufffd") || isUtf8(bytes)) return text
    throw new FileFault(
      `The column ${quoted(column)} holds text that is not UTF-8. Fix it upstream, or write it as binary.`
    )
  }
}

const signedOf = (bytes: Uint8Array): bigint => BigInt.asIntN(bytes.length * 8, BigInt(`0x0${hexOf(bytes)}`))

const decimal = (precision: number, scale: number): Scalar => ({
  type: parseType(`decimal(${precision},${scale})`) as ScalarType | undefined,
  text: (unscaled: number | bigint | Uint8Array) => {
    const whole = String(typeof unscaled === "object" ? signedOf(unscaled) : unscaled)
    if (scale === 0) return whole
    if (scale < 0 || scale > MAX_SCALE) return `${whole}e${-scale}`
    const sign = whole.startsWith("-") ? "-" : ""
    const digits = whole.slice(sign.length).padStart(scale + 1, "0")
    return `${sign}${digits.slice(0, -scale)}.${digits.slice(-scale)}`
  }
})

const timestamp = (digits: number, isUtc: boolean): Scalar => {
  const day = 86_400n * 10n ** BigInt(digits)
  return {
    // Nanoseconds fit a timestamp only where they are whole microseconds.
    type: digits > 6 ? undefined : { name: "timestamp" },
    text: (ticks: bigint) => {
      const time = ((ticks % day) + day) % day
      return `${isoDate(Number((ticks - time) / day))}T${isoTime(Number(time), digits)}${isUtc ? "Z" : ""}`
    }
  }
}

const textual = (text: Scalar["text"]): Scalar => ({ type: { name: "string" }, text })

const time = (digits: number): Scalar => textual((ticks: number | bigint) => isoTime(Number(ticks), digits))

const unsigned = (is64: boolean): Scalar =>
  is64
    ? { type: { name: "decimal", precision: 20, scale: 0 }, text: (value: bigint) => String(BigInt.asUintN(64, value)) }
    : { type: { name: "integer" }, text: (value: number) => String(value >>> 0) }

/** The shortest text that gives the same 32 bits: 0.1, and not 0.10000000149011612. */
const float32Text = (value: number): string => {
  for (let digits = 6; digits <= 9; digits++) {
    const shorter = Number(value.toPrecision(digits))
    if (Math.fround(shorter) === value) return String(shorter)
  }
  return String(value)
}

const intervalText = (bytes: Uint8Array): string => {
  const [months, days, milliseconds] = [0, 4, 8].map((at) => bufferOf(bytes).readUInt32LE(at))
  return `P${months}M${days}DT${milliseconds! / 1000}S`
}

const physical = (type: SchemaElement["type"]): Scalar => {
  if (type === "BOOLEAN") return { type: { name: "boolean" }, text: String }
  if (type === "INT32" || type === "INT64") return { type: { name: "integer" }, text: String }
  if (type === "INT96") return timestamp(DIGITS.NANOS, false)
  if (type === "FLOAT" || type === "DOUBLE") {
    return { type: { name: "float" }, text: type === "FLOAT" ? float32Text : String }
  }
  return textual((bytes: Uint8Array) => `\\x${hexOf(bytes)}`)
}

/** Old writers annotate with `converted_type` alone. Where both are there, `logical_type` says more. */
export const scalarOf = (element: SchemaElement): Scalar => {
  const { converted_type: converted, logical_type: logical, name, type } = element
  if (logical?.type === "DECIMAL") return decimal(logical.precision, logical.scale)
  if (logical?.type === "TIMESTAMP") return timestamp(DIGITS[logical.unit], logical.isAdjustedToUTC)
  if (logical?.type === "TIME") return time(DIGITS[logical.unit])
  if (logical?.type === "INTEGER" ? !logical.isSigned : converted?.startsWith("UINT")) return unsigned(type === "INT64")
  switch (converted ?? logical?.type) {
    case "UTF8":
    case "STRING":
    case "ENUM":
      return textual(utf8Reader(name))
    case "JSON":
      return { type: { name: "json" }, text: utf8Reader(name) }
    case "DECIMAL":
      return decimal(element.precision ?? 0, element.scale ?? 0)
    case "DATE":
      return { type: { name: "date" }, text: isoDate }
    case "TIMESTAMP_MILLIS":
    case "TIMESTAMP_MICROS":
      return timestamp(converted === "TIMESTAMP_MILLIS" ? DIGITS.MILLIS : DIGITS.MICROS, true)
    case "TIME_MILLIS":
    case "TIME_MICROS":
      return time(converted === "TIME_MILLIS" ? DIGITS.MILLIS : DIGITS.MICROS)
    case "UUID":
      return textual((bytes: Uint8Array) => hexOf(bytes).replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-"))
    case "FLOAT16":
      return { type: { name: "float" }, text: (bytes: Uint8Array) => String(parseFloat16(bytes)) }
    case "INTERVAL":
      return { type: { name: "duration" }, text: intervalText }
    default:
      return physical(type)
  }
}

/** The same value inside a list, map or struct. JSON has no NaN and no Infinity, so those are strings there. */
export const jsonTextOf = ({ text, type }: Scalar): Scalar["text"] => {
  const isBare = ["boolean", "integer", "decimal", "float"].includes(type?.name ?? "")
  return (value) => {
    const plain = text(value)
    if (type?.name === "json" && !(parseJson(plain) instanceof Misfit)) return plain
    return isBare && !/^-?[NI]/.test(plain) ? plain : JSON.stringify(plain)
  }
}
