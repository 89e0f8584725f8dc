/** Which URLs a request may go to. Messages name a URL's host at most: the rest of it may be a credential. */
import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import { Flag, fromText, oneOf, withDefault } from "../yaml/scalars.js"

export interface TargetRules {
  readonly allowed_schemes: ReadonlyArray<string>
  /** `*.example.com` stands for every host under that one, and `*` for all. */
  readonly allowed_hosts: ReadonlyArray<string>
  readonly allow_private_targets: boolean
}

/** Spelled as a parsed URL spells it, so that case, Unicode and the forms of an address make no difference. */
const Host = fromText("a host such as api.example.com or *.example.com, without a scheme, port or path", (text) => {
  if (text === "*") return text
  const [, wildcard = "", host = ""] = /^(\*\.)?([^/:@?#*\s]+|\[[\da-f:.]+\])$/i.exec(text) ?? []
  return URL.canParse(`http://${host}`) ? wildcard + new URL(`http://${host}`).hostname.replace(/\.$/, "") : undefined
})

type Setting<A, I> = Schema.PropertySignature<":", A, never, "?:", I | null | undefined, true>
type ListSetting = Setting<ReadonlyArray<string>, ReadonlyArray<string>>

export const targetSettings = (
  hosts: ReadonlyArray<string>
): { allowed_schemes: ListSetting; allowed_hosts: ListSetting; allow_private_targets: Setting<boolean, string> } => ({
  allowed_schemes: withDefault(Schema.Array(oneOf<ReadonlyArray<string>>("https", "http")), ["https"]),
  allowed_hosts: withDefault(Schema.Array(Host), hosts),
  allow_private_targets: withDefault(Flag, false)
})

const matches = (host: string, pattern: string): boolean =>
  pattern.startsWith("*") ? host.endsWith(pattern.slice(1)) : host === pattern

/** The URL, or why it is refused. `section` is where the rules are in the settings. */
export const allowedUrl = (text: string, rules: TargetRules, section: string): Either.Either<URL, string> => {
  const url = URL.canParse(text) ? new URL(text) : undefined
  const scheme = url?.protocol.slice(0, -1)
  if (url === undefined || (scheme !== "http" && scheme !== "https")) {
    return Either.left("The address is not a URL such as https://example.com/path.")
  }
  if (!rules.allowed_schemes.includes(scheme)) {
    return Either.left(`The scheme ${scheme} is not allowed. Add it to ${section}.allowed_schemes.`)
  }
  return rules.allowed_hosts.some((pattern) => matches(url.hostname.replace(/\.$/, ""), pattern))
    ? Either.right(url)
    : Either.left(`The host ${url.hostname} is not allowed. Add it to ${section}.allowed_hosts.`)
}

/** For showing a URL to the people who manage it. */
export const maskedUrl = (text: string): string => {
  const { origin, pathname, search } = new URL(text)
  // Chat services put their token in the path.
  return origin + pathname.replace(/[^/]{20,}/g, "…") + (search === "" ? "" : "?…")
}
