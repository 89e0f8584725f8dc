import * as Data from "effect/Data"
import * as Either from "effect/Either"
import type { ExpressionLimits } from "../expressions/limits.js"
import { parseYaml } from "../yaml/file.js"
import { decodeStrictly } from "../yaml/mistakes.js"
import { SchemaDocument } from "./document.js"
import { brokenRules } from "./rules.js"
import { brokenValueRules } from "./valueRules.js"

export class SchemaInvalid extends Data.TaggedError("SchemaInvalid")<{ readonly mistakes: ReadonlyArray<string> }> {
  override get message(): string {
    return this.mistakes.join("\n")
  }
}

/** A schema file with no mistake in it. Its text is kept, comments and all. */
export interface CheckedSchema {
  readonly text: string
  readonly document: SchemaDocument
}

export const checkSchema = (
  fileName: string,
  text: string,
  limits?: ExpressionLimits
): Either.Either<CheckedSchema, SchemaInvalid> =>
  parseYaml(fileName, text).pipe(
    Either.flatMap(({ content, locate }) =>
      decodeStrictly(SchemaDocument, content).pipe(
        Either.flatMap((document) => {
          const mistakes = [...brokenRules(document), ...brokenValueRules(document, limits)]
          return mistakes.length === 0 ? Either.right({ text, document }) : Either.left(mistakes)
        }),
        Either.mapLeft((mistakes) => mistakes.map(locate))
      )
    ),
    Either.mapLeft((mistakes) => new SchemaInvalid({ mistakes }))
  )
