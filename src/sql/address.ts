/** Reads a connection's URL. The drivers' own parsers ignore what they do not know, and fill gaps from the environment. */
import { listed } from "../text/phrases.js"
import { SqlFault } from "./SqlFault.js"

export interface UrlRules {
  readonly schemes: ReadonlyArray<string>
  readonly port: number
  /** Besides those for TLS that every database takes. */
  readonly options: ReadonlyArray<string>
}

/** What is checked of the server's certificate: its issuer and its name, its issuer alone, or nothing. */
export type TlsMode = "off" | "verify-full" | "verify-ca" | "no-verify"

export interface Address {
  readonly host: string
  readonly port: number
  readonly user: string
  readonly password: string
  readonly database: string | undefined
  /** Absent when the URL does not say. */
  readonly tls: TlsMode | undefined
  /** By their names in the rules. */
  readonly options: Readonly<Partial<Record<string, string>>>
}

export const TLS_FILES = { ca: "sslrootcert", cert: "sslcert", key: "sslkey" } as const

const plain = (word: string): string => word.toLowerCase().replace(/[-_]/g, "")

const meaning = (mode: TlsMode, words: string): Array<[string, TlsMode]> =>
  words.split(" ").map((word) => [plain(word), mode])

const TLS_MODES = new Map([
  ...meaning("off", "disable disabled false no 0 optional"),
  ...meaning("verify-full", "verify-full verify_identity require required prefer preferred true yes 1 mandatory"),
  ...meaning("verify-full", 'strict {"rejectUnauthorized":true}'),
  ...meaning("verify-ca", "verify-ca"),
  ...meaning("no-verify", 'no-verify {"rejectUnauthorized":false}')
])

const tlsModeOf = (options: Address["options"]): TlsMode | undefined | SqlFault => {
  const { encrypt, ssl, sslmode, trustServerCertificate = "false" } = options
  const modes = [sslmode, ssl, encrypt].filter((word) => word !== undefined).map((word) => TLS_MODES.get(plain(word)))
  if (modes.includes(undefined) || !/^(true|false|yes|no)$/i.test(trustServerCertificate)) {
    return new SqlFault(
      "A TLS option in the URL has an unknown value. Use true or false, or for sslmode one of disable, require, verify-ca, verify-full and no-verify."
    )
  }
  const hasFiles = Object.values(TLS_FILES).some((name) => options[name] !== undefined)
  if (new Set(modes).size > 1 || (hasFiles && modes[0] === "off")) {
    return new SqlFault("The TLS options in the URL contradict each other. Keep those that you mean.")
  }
  if (modes[0] !== "off" && /^(true|yes)$/i.test(trustServerCertificate)) return "no-verify"
  return modes[0] ?? (hasFiles || options.hostNameInCertificate !== undefined ? "verify-full" : undefined)
}

const optionsOf = (url: URL, rules: UrlRules): Address["options"] | SqlFault => {
  const names = ["sslmode", "ssl", ...Object.values(TLS_FILES), ...rules.options]
  const known = new Map([...names.map((name) => [plain(name), name] as const), ["sslca", TLS_FILES.ca]])
  const options: Record<string, string> = {}
  for (const [written, value] of url.searchParams) {
    const name = known.get(plain(written))
    if (name === undefined) {
      return new SqlFault(`The URL has the unknown option ${written}. Remove it, or choose from: ${listed(names)}.`)
    }
    if (name in options) return new SqlFault(`The URL gives ${name} twice. Keep one.`)
    if (name === "applicationIntent" && !/^read(only|write)$/i.test(value)) {
      return new SqlFault("The URL's applicationIntent has an unknown value. Use ReadOnly or ReadWrite.")
    }
    options[name] = value
  }
  return options
}

export const addressOf = (text: string, rules: UrlRules): Address | SqlFault => {
  const malformed = new SqlFault(
    `Its value is not a URL such as ${rules.schemes[0]}://user:password@host:${rules.port}/database. Percent-encode any punctuation in the password.`
  )
  if (!URL.canParse(text)) return malformed
  const url = new URL(text)
  // An @ further on means that a mark in the password ended the host early, so that what follows is part of the secret.
  const isSplitWrongly = url.hash !== "" || (url.pathname + url.search).includes("@")
  if (!rules.schemes.includes(url.protocol.slice(0, -1)) || isSplitWrongly || !url.hostname || !url.username) {
    return malformed
  }
  const options = optionsOf(url, rules)
  if (options instanceof SqlFault) return options
  const tls = tlsModeOf(options)
  if (tls instanceof SqlFault) return tls
  try {
    return {
      host: decodeURIComponent(url.hostname).replace(/^\[(.*)\]$/, "$1"),
      port: Number(url.port || rules.port),
      user: decodeURIComponent(url.username),
      password: decodeURIComponent(url.password),
      database: decodeURIComponent(url.pathname.slice(1)) || undefined,
      tls,
      options
    }
  } catch {
    return malformed
  }
}
