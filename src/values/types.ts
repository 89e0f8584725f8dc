export const PLAIN_TYPES = [
  "string",
  "text",
  "integer",
  "float",
  "boolean",
  "date",
  "timestamp",
  "duration",
  "uri",
  "json"
] as const

const MAX_PRECISION = 1000

export type ScalarType =
  | { readonly name: (typeof PLAIN_TYPES)[number] }
  | { readonly name: "decimal"; readonly precision: number; readonly scale: number }
  | { readonly name: "enum"; readonly values: ReadonlyArray<string> }

export interface ArrayType {
  readonly name: "array"
  readonly of: ScalarType
}

/** A type as a schema declares it. */
export type AttributeType = ScalarType | ArrayType | { readonly name: "ref"; readonly kind: string }

/** A type as it is stored: a `ref` has the type of its target's key, which is a `tuple` when it has several parts. */
export type ValueType = ScalarType | ArrayType | { readonly name: "tuple"; readonly parts: ReadonlyArray<ValueType> }

const parseScalarType = (text: string): ScalarType | undefined => {
  const plain = PLAIN_TYPES.find((name) => name === text)
  if (plain !== undefined) return { name: plain }
  const match = /^decimal\(\s*(\d+)\s*,\s*(\d+)\s*\)$/.exec(text)
  if (match === null) return undefined
  const [precision, scale] = [Number(match[1]), Number(match[2])]
  return precision >= Math.max(scale, 1) && precision <= MAX_PRECISION
    ? { name: "decimal", precision, scale }
    : undefined
}

export const parseType = (text: string): AttributeType | undefined => {
  const kind = /^ref\(\s*(\S+?)\s*\)$/.exec(text)?.[1]
  if (kind !== undefined) return { name: "ref", kind }
  const element = /^array<\s*(.+?)\s*>$/.exec(text)?.[1]
  if (element === undefined) return parseScalarType(text)
  const of = parseScalarType(element)
  return of === undefined || of.name === "json" ? undefined : { name: "array", of }
}

export const formatType = (type: AttributeType): string => {
  switch (type.name) {
    case "decimal":
      return `decimal(${type.precision},${type.scale})`
    case "enum":
      return `enum [${type.values.join(", ")}]`
    case "array":
      return `array<${formatType(type.of)}>`
    case "ref":
      return `ref(${type.kind})`
    default:
      return type.name
  }
}

/** Whether every value of `from` is a value of `to` and is stored the same way, so that no row has to be rewritten. */
export const storesAlike = (from: ValueType, to: ValueType): boolean => {
  if (from.name === "enum" && to.name === "enum") return from.values.every((value) => to.values.includes(value))
  if (to.name === "string" || to.name === "text") return ["string", "text", "uri", "enum"].includes(from.name)
  return JSON.stringify(from) === JSON.stringify(to)
}
