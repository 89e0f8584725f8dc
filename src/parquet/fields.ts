/** The columns of a Parquet file as a Source sees them, and how their cells are put together from its leaves. */
import type { SchemaTree } from "hyparquet"
import { assembleColumn } from "hyparquet/src/assemble.js"
import { DEFAULT_PARSERS } from "hyparquet/src/convert.js"
import { isFlatColumn, isListLike, isMapLike } from "hyparquet/src/schema.js"
import type { ArrayType, ScalarType } from "../values/types.js"
import { jsonTextOf, type Scalar, scalarOf } from "./scalars.js"

/** From the schema's root down to a node. */
type Path = Array<SchemaTree>

export interface Field {
  readonly name: string
  readonly path: Path
  /** A struct whose members are fields too. It is read only when a mapping names it. */
  readonly isFlattened: boolean
}

export interface Leaf {
  readonly path: Path
  readonly text: Scalar["text"]
}

/** Some whole rows of one leaf. A flat leaf has no levels, and the empty text for each null. */
export interface LeafRows {
  readonly values: Array<string>
  readonly definitions: Array<number>
  readonly repetitions: Array<number>
}

const isRepeated = ({ element }: SchemaTree): boolean => element.repetition_type === "REPEATED"
const isScalar = (node: SchemaTree): boolean => node.children.length === 0 && !isRepeated(node)
const isStruct = (node: SchemaTree): boolean =>
  node.children.length > 0 && !isRepeated(node) && !isListLike(node) && !isMapLike(node)

export const fieldsOf = (root: SchemaTree, separator: string | undefined): Array<Field> => {
  const under = (parent: Path, prefix: string): Array<Field> =>
    parent.at(-1)!.children.flatMap((node) => {
      const [name, path] = [prefix + node.element.name, [...parent, node]]
      const isFlattened = separator !== undefined && isStruct(node)
      return [{ name, path, isFlattened }, ...(isFlattened ? under(path, name + separator) : [])]
    })
  return under([root], "")
}

export const typeOf = ({ path }: Field): ScalarType | ArrayType | undefined => {
  const node = path.at(-1)!
  if (isScalar(node)) return scalarOf(node.element).type
  const member = isListLike(node) ? node.children[0]!.children[0] : undefined
  const of = member !== undefined && isScalar(member) ? scalarOf(member.element).type : undefined
  return of === undefined || of.name === "json" ? { name: "json" } : { name: "array", of }
}

export const leafPaths = (path: Path): Array<Path> => {
  const { children } = path.at(-1)!
  return children.length === 0 ? [path] : children.flatMap((child) => leafPaths([...path, child]))
}

export const leavesOf = (field: Field): Array<Leaf> =>
  leafPaths(field.path).map((path) => {
    const scalar = scalarOf(path.at(-1)!.element)
    return { path, text: isScalar(field.path.at(-1)!) ? scalar.text : jsonTextOf(scalar) }
  })

/** Its leaves and keys are text already. */
type Assembled = string | null | Array<Assembled> | { readonly [key: string]: Assembled }

const written = (value: Assembled): string => {
  if (value === null || typeof value === "string") return value ?? "null"
  if (Array.isArray(value)) return `[${value.map(written).join(",")}]`
  const members = Object.entries(value).map(
    ([key, member]) => `${key.startsWith('"') ? key : JSON.stringify(key)}:${written(member)}`
  )
  return `{${members.join(",")}}`
}

/** Takes the same rows of each of a field's leaves, and gives its cell in each row. */
export const cellMaker = ({ path }: Field): ((leaves: ReadonlyArray<LeafRows>, rows: number) => Array<string>) => {
  if (isFlatColumn(path)) return ([leaf]) => leaf!.values
  let leafCount = 0
  // hyparquet gets the branch that leads to the field, with its leaves numbered and its names as JSON.
  const branch = (node: SchemaTree, depth: number): SchemaTree => ({
    ...node,
    element: { ...node.element, name: JSON.stringify(node.element.name), logical_type: undefined },
    path: node.children.length === 0 ? [String(leafCount++)] : [],
    children: (depth + 1 < path.length ? [path[depth + 1]!] : node.children).map((child) => branch(child, depth + 1))
  })
  const top = branch(path[1]!, 1)
  return (leaves, rows) => {
    const pages = leaves.map(({ definitions, repetitions, values }) => ({
      skipped: 0,
      data: [values],
      definitionLevels: Uint32Array.from(definitions),
      repetitionLevels: Uint32Array.from(repetitions)
    }))
    return assembleColumn(top, new Map(Object.entries(pages)), DEFAULT_PARSERS, 0, rows).map((value: Assembled) => {
      for (let depth = 2; depth < path.length && value !== null; depth++) {
        value = Object.values<Assembled>(value as never)[0]!
      }
      return value === null ? "" : written(value)
    })
  }
}
