import { storesAlike } from "../values/types.js"
import { inputsBehind } from "./derivations.js"
import type { AttributeDefinition, SchemaDocument } from "./document.js"
import { linkDefinitions, storedType } from "./links.js"
import {
  type Attribute,
  isVault,
  type Kind,
  type Link,
  type Member,
  type Model,
  targetKind,
  writtenType
} from "./model.js"
import { resolveType } from "./references.js"

interface Identified {
  readonly id?: string | undefined
}

/** Pairs each definition with the member that it continues: by id, or by name where one of the two has no id. */
const continued = <Definition extends Identified, M extends Member<Identified>>(
  definitions: Readonly<Record<string, Definition>>,
  earlier: ReadonlyArray<M> = []
): Array<readonly [name: string, definition: Definition, earlier: M | undefined]> => {
  const ids = new Set(Object.values(definitions).map(({ id }) => id))
  const byId = new Map(earlier.map((member) => [member.definition.id, member]))
  const byName = new Map(earlier.map((member) => [member.name, member]))
  return Object.entries(definitions).map(([name, definition]) => {
    const namesake = byName.get(name)
    const namesakeId = namesake?.definition.id
    const isFree = namesakeId === undefined || (definition.id === undefined && !ids.has(namesakeId))
    const identified = definition.id === undefined ? undefined : byId.get(definition.id)
    return [name, definition, identified ?? (isFree ? namesake : undefined)]
  })
}

/** The model that applying `document` gives, after `previous`. */
export const evolve = (previous: Model | undefined, document: SchemaDocument): Model => {
  let lastNumber = previous?.lastNumber ?? 0
  const kinds = continued(document.kinds, previous?.kinds).map(([name, kindDefinition, earlierKind]): Kind => {
    const { attributes: definitions, ...definition } = kindDefinition
    const number = earlierKind?.number ?? ++lastNumber
    const all: Record<string, AttributeDefinition & { readonly link?: Link }> = {
      ...definitions,
      ...linkDefinitions(document, name)
    }
    const pairs = new Map(continued(all, earlierKind?.attributes).map(([name, , earlier]) => [name, earlier]))
    const typeOf = ({ link, type }: (typeof all)[string]) => (link ? storedType(link) : resolveType(document, type)!)
    const keepsColumn = (name: string): boolean => {
      const [earlier, { derivation, link, vault }, type] = [pairs.get(name), all[name]!, typeOf(all[name]!)]
      return (
        earlier !== undefined &&
        isVault(earlier) === vault &&
        storesAlike(writtenType(earlier), type) &&
        // A set of composite keys is an array of text, whatever the types of their parts.
        storesAlike(earlier.link?.keyType ?? type, link?.keyType ?? type) &&
        (derivation === undefined || derivation === earlier.definition.derivation)
      )
    }
    const attributes = Object.entries(all).map(([name, { link, ...own }]): Attribute => {
      const [earlier, type, inputs] = [pairs.get(name), typeOf(all[name]!), [...inputsBehind(all, name)]]
      const isAlike = keepsColumn(name) && inputs.every((one) => keepsColumn(one) && pairs.get(one)!.name === one)
      const column = isAlike ? earlier!.column : `c${++lastNumber}`
      const sensitivity = [...new Set([name, ...inputs].flatMap((one) => all[one]!.sensitivity))]
      const stored = own.vault ? { type: { name: "text" } as const, sealed: type } : { type }
      const definition = { ...own, sensitivity }
      return { number: earlier?.number ?? lastNumber, name, definition, column, ...stored, ...(link && { link }) }
    })
    const columns = new Set([...(earlierKind?.columns ?? []), ...attributes.map(({ column }) => column)])
    return { number, name, definition, attributes, columns: [...columns] }
  })
  const paired = continued(document.sources, previous?.sources)
  const leaving = new Set(previous?.sources.filter((source) => !paired.some(([, , earlier]) => earlier === source)))
  const sources = paired.map(([name, definition, earlier]) => {
    // A Source without an id that gives way to another on its Kind was renamed. Its Records would otherwise have no owner.
    const kind = kinds.find(({ name }) => name === definition.target_kind)!
    const renamed =
      earlier ??
      [...leaving].find(
        (source) => source.definition.id === undefined && targetKind(previous!, source).number === kind.number
      )
    if (renamed !== undefined) leaving.delete(renamed)
    return { number: renamed?.number ?? ++lastNumber, name, definition }
  })
  const { domain, relations, settings } = document
  return { domain, settings, relations, kinds, sources, lastNumber }
}
