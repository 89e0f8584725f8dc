import * as Record from "effect/Record"
import { formatType } from "../values/types.js"
import type { SchemaDocument } from "./document.js"

/** The document with its defaults filled in, in a form that is a valid schema file again. */
export const documentJson = (document: SchemaDocument): object => ({
  ...document,
  kinds: Record.map(document.kinds, (kind) => ({
    ...kind,
    attributes: Record.map(kind.attributes, (attribute) => ({
      ...attribute,
      type: attribute.type.name === "enum" ? { enum: attribute.type.values } : formatType(attribute.type)
    }))
  }))
})
