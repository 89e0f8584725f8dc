import * as Data from "effect/Data"
import * as Either from "effect/Either"
import { snakeCase } from "../text/names.js"
import { quoted, suggestion } from "../text/phrases.js"
import type { Domain, Kind, Member, Source } from "./model.js"

export class NotFound extends Data.TaggedError("NotFound")<{ readonly message: string }> {}

const find = <M extends Member<{ readonly id?: string | undefined }>>(
  domain: Domain,
  noun: string,
  members: ReadonlyArray<M>,
  wanted: string
): Either.Either<M, NotFound> =>
  Either.fromNullable(
    members.find(({ name }) => name === wanted) ??
      members.find(({ definition }) => definition.id === wanted) ??
      // A Kind also answers to the name of its SQL view.
      members.find(({ name }) => noun === "Kind" && snakeCase(name) === wanted),
    () => {
      const hint = suggestion(
        wanted,
        members.map(({ name }) => name)
      )
      return new NotFound({ message: `The Domain ${domain.name} has no ${noun} ${quoted(wanted)}. ${hint}` })
    }
  )

export const findKind = (domain: Domain, name: string): Either.Either<Kind, NotFound> =>
  find(domain, "Kind", domain.model.kinds, name)

export const findSource = (domain: Domain, name: string): Either.Either<Source, NotFound> =>
  find(domain, "Source", domain.model.sources, name)
