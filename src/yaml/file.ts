import * as Either from "effect/Either"
import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument } from "yaml"
import { messageOf } from "../text/phrases.js"
import type { Mistake, Path } from "./mistakes.js"

export const MAX_YAML_BYTES = 8 * 1024 * 1024

export interface YamlFile {
  /** Mappings, lists, text and nulls: numbers and booleans are left as text. */
  readonly content: unknown
  /** The mistake as a sentence that starts with the file, line and column. */
  readonly locate: (mistake: Mistake) => string
}

export const AS_TYPED = { schema: "failsafe", customTags: ["null" as const], stringKeys: true, merge: true }

/** Where the deepest part of `path` that exists begins. */
const offsetOf = (document: Document, path: Path): number => {
  let node: unknown = document.contents
  let offset = 0
  for (const step of path) {
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && key.value === step) : undefined
    const start: unknown = isSeq(node) ? node.items[Number(step)] : pair?.key
    if (!isNode(start)) break
    offset = start.range?.[0] ?? offset
    node = pair === undefined ? start : pair.value
  }
  return offset
}

export const parseYaml = (name: string, text: string): Either.Either<YamlFile, Array<string>> => {
  const lineCounter = new LineCounter()
  const place = (offset: number): string => {
    const { col, line } = lineCounter.linePos(offset)
    return `${name}:${line}:${col}`
  }
  // Pretty errors quote the line, which in a settings file may hold a password.
  const document = parseDocument(text, { ...AS_TYPED, lineCounter, prettyErrors: false })
  const [error] = document.errors
  if (error !== undefined) {
    const advice = /alias/i.test(error.message) ? " Put a value that starts with * in quotes." : ""
    return Either.left([`${place(error.pos[0])}: This is not valid YAML. ${error.message}.${advice}`])
  }
  return Either.try({
    try: () => ({
      content: (document.toJS() as unknown) ?? {},
      locate: ({ message, path }) =>
        [place(offsetOf(document, path)), path.join("."), message].filter(Boolean).join(": ")
    }),
    catch: (cause) => [`${name}: This is not valid YAML. ${messageOf(cause)}.`]
  })
}
