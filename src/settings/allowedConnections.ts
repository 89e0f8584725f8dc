import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import { originOf } from "../http/urls.js"
import { Text } from "../yaml/scalars.js"
import { SecretReference } from "./secretReference.js"

// The message leaves the value out: a whole URL may hold a password.
const Origin = Schema.String.pipe(
  Schema.filter(
    (text) =>
      (/^[a-z][a-z\d+]*:\/\/[^/@?#*\\]+\/?$/i.test(text) && originOf(text) !== undefined) ||
      "Expected an origin such as https://api.example.com: a scheme, a host, and perhaps a port."
  )
)

const Binding = Schema.Struct({
  reference: SecretReference,
  domains: Schema.optional(Schema.NonEmptyArray(Text)),
  origin: Schema.optional(Origin)
})

export const AllowedConnection = Schema.Union(SecretReference, Binding)
export type AllowedConnection = typeof AllowedConnection.Type

const SETTING = "scribe.sources.allowed_connections"

/** The origins that a Domain may use the reference with, undefined among them for an unbound entry. Or why it may not. */
export const originsFor = (
  entries: ReadonlyArray<AllowedConnection>,
  reference: string,
  domain: string | undefined
): Either.Either<ReadonlyArray<string | undefined>, string> => {
  const listed = entries
    .map((entry): typeof Binding.Type => (typeof entry === "string" ? { reference: entry } : entry))
    .filter((entry) => entry.reference === reference)
  if (listed.length === 0) return Either.left(`is not allowed. Add it to ${SETTING}.`)
  const usable = listed.filter(({ domains }) => domains === undefined || domains.some((name) => name === domain))
  return usable.length === 0
    ? Either.left(`is not allowed in this Domain. Add the Domain to the domains of its entry in ${SETTING}.`)
    : Either.right(usable.map(({ origin }) => origin && originOf(origin)))
}

/** Why the secret may not be sent as a header to that origin. */
export const headerRefusal = (origins: ReadonlyArray<string | undefined>, target: string): string | undefined => {
  if (origins.includes(target)) return undefined
  return origins.some((origin) => origin !== undefined)
    ? `is bound to another origin than that of the Source's URL. Check the URL, and the origin in ${SETTING}.`
    : `is a header's value, so it has to be bound to an origin. In ${SETTING}, give its entry as {reference: ..., origin: https://HOST}.`
}

/** Why the secret's value may not be used as a connection. */
export const connectionRefusal = (origins: ReadonlyArray<string | undefined>, value: string): string | undefined =>
  origins.some((origin) => origin === undefined || origin === originOf(value))
    ? undefined
    : `is not a URL on the origin that it is bound to. Check its value, and the origin in ${SETTING}.`
