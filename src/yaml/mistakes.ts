import * as Either from "effect/Either"
import type { ParseIssue } from "effect/ParseResult"
import * as Schema from "effect/Schema"
import * as AST from "effect/SchemaAST"
import { quoted, suggestion } from "../text/phrases.js"

export type Path = ReadonlyArray<string | number>

export interface Mistake {
  readonly path: Path
  readonly message: string
}

const describeFound = (value: unknown): string => {
  if (value === null || value === undefined) return 'nothing (for the word itself, write "null" in quotes)'
  return typeof value === "string" ? "text" : Array.isArray(value) ? "a list" : "a mapping"
}

const describeExpected = (ast: AST.AST): string => {
  const encoded = AST.encodedAST(ast)
  if (AST.isUnion(encoded)) return describeExpected(encoded.types[0])
  return AST.isTupleType(encoded) ? "a list" : AST.isTypeLiteral(encoded) ? "a mapping" : "a single value"
}

const isShapeMismatch = (issue: ParseIssue): boolean =>
  issue._tag === "Type"
    ? issue.message === undefined
    : (issue._tag === "Transformation" || issue._tag === "Refinement") && isShapeMismatch(issue.issue)

const childrenOf = (issues: ParseIssue | ReadonlyArray<ParseIssue>): ReadonlyArray<ParseIssue> =>
  "_tag" in issues ? [issues] : issues

const mistakesOf = (issue: ParseIssue, path: Path, parent?: AST.AST): Array<Mistake> => {
  switch (issue._tag) {
    case "Pointer":
      return mistakesOf(issue.issue, path.concat(issue.path as Path), parent)
    case "Refinement":
    case "Transformation":
      return mistakesOf(issue.issue, path, parent)
    case "Composite": {
      const children = childrenOf(issue.issues)
      if (!AST.isUnion(issue.ast)) return children.flatMap((child) => mistakesOf(child, path, issue.ast))
      // Of a union's members, the one whose shape the value has is the one that was meant.
      return mistakesOf(children.find((child) => !isShapeMismatch(child)) ?? children[0]!, path, parent)
    }
    case "Missing":
      return [{ path, message: "This key is required." }]
    case "Unexpected": {
      const key = String(path.at(-1))
      const known = parent === undefined ? [] : AST.getPropertySignatures(parent).map(({ name }) => String(name))
      return [{ path, message: `There is no key ${quoted(key)} here. ${suggestion(key, known)}` }]
    }
    case "Type":
    case "Forbidden":
      return [
        {
          path,
          message: issue.message ?? `Expected ${describeExpected(issue.ast)}, but found ${describeFound(issue.actual)}.`
        }
      ]
  }
}

/** Decodes strictly, and gives every mistake as a sentence with the keys that lead to it. */
export const decodeStrictly = <A, I>(schema: Schema.Schema<A, I>, input: unknown): Either.Either<A, Array<Mistake>> =>
  Schema.decodeUnknownEither(schema, { errors: "all", onExcessProperty: "error" })(input).pipe(
    Either.mapLeft((error) => mistakesOf(error.issue, []))
  )
