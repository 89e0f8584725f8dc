/**
 * A schema as it was applied. Each Kind, Attribute and Source has a number that is unique in its Domain, outlives
 * renames and is never used again. Tables and columns are named by these numbers.
 */
import type { ValueType } from "../values/types.js"
import type { AttributeDefinition, KindDefinition, SchemaDocument } from "./document.js"
import type { SourceDefinition } from "./sourceDefinition.js"

export interface Member<Definition> {
  readonly number: number
  readonly name: string
  readonly definition: Definition
}

export interface Attribute extends Member<AttributeDefinition> {
  /** Changes with the type, so that the old column still holds what earlier Revisions read. */
  readonly column: string
  readonly type: ValueType
}

export interface Kind extends Member<Omit<KindDefinition, "attributes">> {
  readonly attributes: ReadonlyArray<Attribute>
  /** Every value column of its tables, those of dropped Attributes and earlier types included. */
  readonly columns: ReadonlyArray<string>
}

export type Source = Member<SourceDefinition>

export interface Model extends Pick<SchemaDocument, "domain" | "settings" | "relations"> {
  readonly kinds: ReadonlyArray<Kind>
  readonly sources: ReadonlyArray<Source>
  readonly lastNumber: number
}

export interface DomainRef {
  readonly id: number
  readonly name: string
}

/** A Domain in the store, under one version of its schema. */
export interface Domain extends DomainRef {
  readonly mainBranch: number
  readonly model: Model
}

export const keyAttributes = (kind: Kind): Array<Attribute> =>
  kind.definition.primary_key.map((part) => kind.attributes.find(({ name }) => name === part)!)

export const isSensitive = (attribute: Attribute): boolean => attribute.definition.sensitivity.length > 0

export const targetKind = (model: Model, source: Source): Kind =>
  model.kinds.find(({ name }) => name === source.definition.target_kind)!

export const sameMember = <M extends Member<unknown>>(
  members: ReadonlyArray<M>,
  member: Member<unknown>
): M | undefined => members.find(({ number }) => number === member.number)
