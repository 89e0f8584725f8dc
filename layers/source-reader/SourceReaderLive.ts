import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Http } from "../../services/Http.js"
import { Secrets } from "../../services/Secrets.js"
import { Settings } from "../../services/Settings.js"
import { SourceReader } from "../../services/SourceReader.js"
import type { SourceType } from "../../src/schema/sourceTypes.js"
import type { Reader, ReaderNeeds } from "./Reader.js"

/** Each is loaded when it is first used: the drivers would slow the start of every command. */
const READERS: Record<SourceType, () => Promise<{ readonly open: Reader }>> = {
  json: async () => ({ open: (await import("./jsonFiles.js")).openDocument }),
  jsonl: async () => ({ open: (await import("./jsonFiles.js")).openLines }),
  http_json: () => import("./httpJson.js"),
  postgres_table: () => import("./postgres.js"),
  postgres_query: () => import("./postgres.js"),
  xlsx: () => import("./xlsx.js"),
  parquet: () => import("./parquet.js"),
  mysql_table: () => import("./mysql.js"),
  mysql_query: () => import("./mysql.js"),
  mssql_table: () => import("./mssql.js"),
  mssql_query: () => import("./mssql.js"),
  csv: () => import("./csv.js")
}

export const SourceReaderLive: Layer.Layer<SourceReader, never, ReaderNeeds> = Layer.effect(
  SourceReader,
  Effect.map(Effect.context<ReaderNeeds>(), (all) => {
    const context = Context.pick(Settings, Secrets, Http)(all)
    return SourceReader.of({
      open: (request) =>
        Effect.promise(READERS[request.source.type]).pipe(
          Effect.flatMap(({ open }) => open(request)),
          Effect.provide(context)
        ),
      parts: (request) =>
        Effect.promise(() => import("./fileSource.js")).pipe(
          Effect.flatMap(({ listParts }) => listParts(request)),
          Effect.provide(context)
        )
    })
  })
)
