/** Words for what a driver reports. Its own may hold parts of the URL, or the value of a row. */

export type Cause =
  | "login"
  | "database"
  | "needs_tls"
  | "no_tls"
  | "no_table"
  | "denied"
  | "writes"
  | "timeout"
  | "busy"
  | "invalid_sql"
  | "refused"

export interface Diagnosis {
  /** Absent when the server gave no answer of its own. */
  readonly cause: Cause | undefined
  readonly code?: string | number | undefined
  /** The server's words about `invalid_sql`. */
  readonly detail?: string
}

/** No row is read while `describing`, so only then can the server's words hold no value. */
export type Phase = "connecting" | "describing" | "reading"

export interface Failure {
  readonly message: string
  readonly mayPass: boolean
}

/** Node's own code for a fault of the network or of TLS, which a driver may have wrapped. */
const networkCode = (error: unknown): string | undefined => {
  if (!(error instanceof Error)) return undefined
  const { code } = error as { code?: unknown }
  const inner = networkCode(error instanceof AggregateError ? error.errors[0] : error.cause)
  return inner ?? (typeof code === "string" && /^[A-Z\d_]+$/.test(code) ? code : undefined)
}

const permanent = (message: string): Failure => ({ message, mayPass: false })
const passing = (message: string): Failure => ({ message, mayPass: true })

const withoutAnswer = (error: unknown, phase: Phase): Failure => {
  if (phase !== "connecting") return passing("The connection was lost before all rows were read. Sync again.")
  const code = networkCode(error)
  const words = `${code} ${error instanceof Error ? error.message : ""}`
  if (/altname|does not match cert/i.test(words)) {
    return permanent("The server's certificate is for another host. Connect by the name that it has.")
  }
  if (/certificate|CERT_|_CERT|UNABLE_TO_VERIFY/.test(words)) {
    return permanent(
      "The server's certificate is not trusted, or has expired. Give its issuer's certificate as sslrootcert in the URL, or do without the check with sslmode=no-verify."
    )
  }
  return passing(`Cannot connect${code === undefined ? "" : ` (${code})`}. Check the URL, and that the server is up.`)
}

/** `section` is that of the settings. */
export const failureOf = (error: unknown, diagnosis: Diagnosis, phase: Phase, section: string): Failure => {
  const code = diagnosis.code === undefined ? "" : ` (error ${diagnosis.code})`
  switch (diagnosis.cause) {
    case undefined:
      return withoutAnswer(error, phase)
    case "login":
      return permanent(
        `The server refused the login${code}. Check the user, the password and the database, and whether it asks for TLS (sslmode=require).`
      )
    case "database":
      return permanent(`The database does not exist, or the user may not open it${code}. Check its name in the URL.`)
    case "needs_tls":
      return permanent("The server takes only connections with TLS. Set sslmode=require in the URL.")
    case "no_tls":
      return permanent("The URL asks for TLS, which the server does not offer. Turn it on, or set sslmode=disable.")
    case "no_table":
      return permanent(`A table that the Source reads does not exist${code}. Check its name, its case and its schema.`)
    case "denied":
      return permanent(`The user may not read all that the Source does${code}. Grant it SELECT.`)
    case "writes":
      return permanent(`The Source's SQL would write or lock rows${code}, and Sources only read. Change it.`)
    case "timeout":
      return passing(
        phase === "connecting"
          ? `The server did not answer in time. Check that it is up, or raise ${section}.connect_timeout_s.`
          : `The read was cancelled, or took too long. Sync again, or raise ${section}.statement_timeout_ms.`
      )
    case "busy":
      return passing(`The server cannot serve the read now${code}. Sync again.`)
    case "invalid_sql":
    case "refused":
      if (phase === "connecting") return permanent(`The server refused the session${code}. See its log.`)
      return permanent(
        diagnosis.cause === "invalid_sql" && phase === "describing"
          ? `The server refused the Source's SQL: ${diagnosis.detail?.replace(/\.$/, "")}. Fix its query or scope_filter.`
          : `The server failed the read${code}. Its words may hold a row's value, so run the Source's SQL yourself to see them.`
      )
  }
}

/** Makes a lookup from lists of codes, separated by spaces. */
export const causesByCode = (lists: Partial<Record<Cause, string>>): ReadonlyMap<string, Cause> =>
  new Map(Object.entries(lists).flatMap(([cause, codes]) => codes.split(" ").map((code) => [code, cause as Cause])))
