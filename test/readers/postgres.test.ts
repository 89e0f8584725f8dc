import { onTestFinished } from "vitest"
import { conforms } from "../support/conformance.js"
import { newDatabase, onServer } from "../support/databases.js"
import { withServer } from "../support/needs.js"
import { offerTable } from "../support/upstreams.js"

withServer("Postgres Sources", () => {
  conforms(
    async (_, rows) => {
      const { drop, dsn } = await newDatabase("server")
      onTestFinished(drop)
      await onServer(
        dsn,
        `CREATE TABLE items (id int PRIMARY KEY, big bigint, amount numeric(38,10), ratio float8, flag boolean,
           day date, moment timestamptz, wall timestamp, words text, bytes bytea)`
      )
      await onServer(dsn, {
        text: "INSERT INTO items SELECT * FROM json_populate_recordset(NULL::items, $1)",
        values: [JSON.stringify(rows)]
      })
      return offerTable(dsn)
    },
    (_, value) => !value.includes("\0")
  )
})
