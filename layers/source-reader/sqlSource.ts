/** The reader that the databases share. */
import * as Effect from "effect/Effect"
import * as Redacted from "effect/Redacted"
import * as ScopedRef from "effect/ScopedRef"
import * as Stream from "effect/Stream"
import { readFile } from "node:fs/promises"
import { resolve } from "node:path"
import { createSecureContext } from "node:tls"
import { Secrets } from "../../services/Secrets.js"
import { Settings } from "../../services/Settings.js"
import { SourceUnreadable } from "../../services/SourceReader.js"
import { type Address, addressOf, TLS_FILES } from "../../src/sql/address.js"
import { relationOf } from "../../src/sql/relation.js"
import { selectionOf } from "../../src/sql/selection.js"
import { SqlFault } from "../../src/sql/SqlFault.js"
import type { Reader } from "./Reader.js"
import type { SqlDriver, Target } from "./SqlDriver.js"
import { openSession, type SqlSession } from "./sqlSession.js"

const readPem = async ({ options }: Address, folder: string): Promise<Target["pem"] | SqlFault> => {
  const pem: Record<string, string> = {}
  for (const [part, option] of Object.entries(TLS_FILES)) {
    const path = options[option]
    if (path === undefined || (part === "ca" && path === "system")) continue
    pem[part] = await readFile(resolve(folder, path), "utf8").catch(() => "")
    if (!pem[part].includes("-----BEGIN ")) {
      return new SqlFault(`The URL's ${option} is not a PEM file that can be read. Check its path and permissions.`)
    }
  }
  try {
    createSecureContext(pem)
    return pem
  } catch {
    return new SqlFault("The URL's sslcert and sslkey cannot be used. Give a certificate and its own key, unencrypted.")
  }
}

export const sqlReader =
  (driver: SqlDriver): Reader =>
  (request) =>
    Effect.gen(function* () {
      const { dialect } = driver
      const { domain, source } = request
      const { folder, scribe } = yield* Settings
      const label = source.connection!
      const orFail = <A>(result: A | SqlFault): Effect.Effect<A, SourceUnreadable> =>
        result instanceof SqlFault
          ? new SourceUnreadable({ message: `${label}: ${result.message}` })
          : Effect.succeed(result)

      const relation = yield* orFail(relationOf(source, request.name, dialect))
      const url = yield* Effect.mapError(
        (yield* Secrets).connection(label, { domain }),
        ({ message }) => new SourceUnreadable({ message })
      )
      const address = yield* orFail(addressOf(Redacted.value(url), driver.url))
      const pem = yield* orFail(yield* Effect.promise(() => readPem(address, folder)))
      const connect = openSession(driver, { ...address, pem, settings: scribe.sources[driver.section] }, label)
      const describe = ({ ask }: SqlSession) => ask((connection) => connection.describe(relation))
      // Describing is also what locks the tables against a change of shape.
      const reconnect = Effect.tap(connect, describe)
      const current = yield* ScopedRef.fromAcquire(Effect.interruptible(connect))
      const session = yield* ScopedRef.get(current)

      const columns = yield* describe(session)
      const { condition, fetched, finish, list, positions, watermarkCeiling } = yield* orFail(
        selectionOf(columns, request, dialect)
      )
      const { table } = relation
      const key = table && !request.columns ? yield* session.ask((connection) => connection.primaryKey(table)) : []
      const named = [
        ...columns.map((column) => [column.name, column] as const),
        ...[...positions].map(([name, position]) => [name, fetched[position]!] as const)
      ]
      return {
        name: relation.name,
        columns: [...new Set([...fetched, ...columns])].map(({ name }) => name),
        positions,
        watermarkCeiling,
        types: new Map(named.flatMap(([name, { type }]) => (type === undefined ? [] : [[name, type]]))),
        key: key.length > 0 && key.every((name) => positions.has(name)) ? key : undefined,
        layout: JSON.stringify([
          driver.section,
          source.exact_text,
          [...positions],
          fetched.map(({ typeName }) => typeName)
        ]),
        description: `a ${dialect.title} ${table === undefined ? "query" : "table"}`,
        rows: (skip) =>
          Stream.unwrap(
            Effect.gen(function* () {
              if ((yield* ScopedRef.get(current)).isBusy()) {
                yield* ScopedRef.set(current, Effect.interruptible(reconnect))
              }
              return (yield* ScopedRef.get(current)).rows(relation.select(list, condition), finish, skip)
            })
          )
      }
    })
