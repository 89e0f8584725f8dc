import { AbsentInput, compileExpression } from "../expressions/evaluation.js"
import type { ExpressionLimits } from "../expressions/limits.js"
import { inputsOf } from "../expressions/syntax.js"
import { compileReading, Rejection } from "../mapping/transforms.js"
import { hasOrderedIndex } from "../store/tables.js"
import type { Value } from "../values/encodings.js"
import { fitsIndex, MAX_INDEXED_BYTES } from "../values/keys.js"
import type { AttributeDefinition } from "./document.js"
import { type Attribute, isDerived, isSensitive, type Kind } from "./model.js"
import { own } from "./references.js"

const CONVENTIONS = { decimalSeparator: ".", exactText: true } as const

/** The names of all that an Attribute is derived from, directly or not. Its own is among them in a cycle. */
export const inputsBehind = (definitions: Readonly<Record<string, AttributeDefinition>>, name: string): Set<string> => {
  const inputs = (of: string) => inputsOf(own(definitions, of)?.derivation)
  const reached = new Set(inputs(name))
  for (const input of reached) for (const next of inputs(input)) reached.add(next)
  return reached
}

const inputAttributes = (kind: Kind, { definition }: Attribute): Array<Attribute> =>
  inputsOf(definition.derivation).map((input) => kind.attributes.find(({ name }) => name === input)!)

/** The Attributes and all that they are derived from, each after its own inputs. */
export const withInputs = (kind: Kind, attributes: ReadonlyArray<Attribute>): Array<Attribute> => {
  const ordered = new Set<Attribute>()
  const visit = (attribute: Attribute): void => {
    if (ordered.has(attribute)) return
    inputAttributes(kind, attribute).forEach(visit)
    ordered.add(attribute)
  }
  attributes.forEach(visit)
  return [...ordered]
}

export interface Underivable {
  readonly attribute: Attribute
  readonly message: string
}

/**
 * Fills in the derived ones among a Record's values, which are in the order of `attributes`, as `withInputs` gives them.
 * One that fails is left absent, and the first such failure is returned.
 */
export const compileDerivations = (
  attributes: ReadonlyArray<Attribute>,
  limits: ExpressionLimits
): ((values: Array<Value>) => Underivable | undefined) => {
  const variable = (input: string) => {
    const position = attributes.findIndex(({ name }) => name === input)
    return { position, type: attributes[position]!.type }
  }
  const steps = attributes.filter(isDerived).map((attribute) => {
    const { definition, type } = attribute
    const evaluation = { limits, conventions: CONVENTIONS, variable, target: type, stringsHoldJson: false }
    const evaluate = compileExpression(definition.derivation!, evaluation)
    const read = compileReading([], type, { column: undefined, conventions: CONVENTIONS, positionOf: () => -1 })
    const derive = (values: ReadonlyArray<Value>): Value | { readonly reason: string } => {
      const result = evaluate(values as ReadonlyArray<string>)
      const isAbsent = result instanceof Rejection && result.misfit instanceof AbsentInput
      const value = isAbsent ? null : result instanceof Rejection ? result : read(result.text, [])
      if (value instanceof Rejection) return { reason: value.misfit.about(value.text, isSensitive(attribute)) }
      if (value === null) return definition.required ? { reason: "There is no value, but one is required" } : null
      return hasOrderedIndex(attribute) && !fitsIndex(value)
        ? { reason: `The value is longer than the ${MAX_INDEXED_BYTES} bytes that an indexed one can have` }
        : value
    }
    return { attribute, derive, position: attributes.indexOf(attribute) }
  })
  return (values) => {
    let failure: Underivable | undefined
    for (const { attribute, derive, position } of steps) {
      const value = derive(values)
      const hasFailed = typeof value === "object" && value !== null
      values[position] = hasFailed ? null : value
      if (hasFailed) failure ??= { attribute, message: `${value.reason} (deriving ${attribute.name})` }
    }
    return failure
  }
}
