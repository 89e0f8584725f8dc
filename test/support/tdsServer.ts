/**
 * A stand-in for SQL Server. It answers the reader's few statements from tables in memory, and evaluates no WHERE.
 * Its conversions follow Microsoft's page on CAST and CONVERT, so that a wrong style or length loses digits here too.
 */
import { once } from "node:events"
import { createServer } from "node:net"
import * as wire from "./tdsWire.js"

const STYLES = { money: "2", date: "23", time: "121", datetime: "126", datetime2: "126", datetimeoffset: "126" }
const SELECTED = /CONVERT\(nvarchar\((\w+)\), \[(\w+)\](?:, (\d+))?\)|\[(\w+)\]/g

const baseOf = (type) => type.split("(")[0].replace("timestamp", "varbinary")

const described = ({ columns }) =>
  wire.resultSet(
    Object.entries({ name: "nvarchar", system_type_name: "nvarchar", precision: "int", scale: "int" }),
    Object.entries(columns).map(([name, type]) => {
      const [, precision = 19, scale = 4] = /\((\d+),(\d+)/.exec(type) ?? []
      return [name, type, precision, scale]
    })
  )

const selected = ({ columns, failsWith, rows }, list) => {
  const items = [...list.matchAll(SELECTED)].map(([, length, converted, style, bare]) => {
    const type = baseOf(columns[converted ?? bare])
    const isExact = bare === undefined ? style === STYLES[type] : type in wire.WIRE_TYPES
    const read = (row) => row[converted ?? bare]?.slice(0, Number(length) || undefined) ?? null
    return { isExact, column: ["", bare === undefined ? "nvarchar" : type], read }
  })
  if (!items.every(({ isExact }) => isExact)) return wire.failure(50000, "A value would lose digits.")
  return wire.resultSet(
    items.map(({ column }) => column),
    rows.map((row) => items.map(({ read }) => read(row))),
    failsWith && wire.failure(...failsWith)
  )
}

const answer = (state, sql) => {
  if (sql.startsWith("set ")) return wire.done()
  if (sql.includes("sys.databases")) {
    const row = [state.snapshots, String(state.versioned)]
    return wire.resultSet(Object.entries({ snapshots: "int", versioned: "bit" }), [row])
  }
  if (sql.includes("MIN_ACTIVE_ROWVERSION")) return wire.resultSet([["lowest", "varbinary"]], [["\\x00000000000007e4"]])
  const table =
    state.tables[/(?:FROM |OBJECT_ID\(N')(?:\[?\w+\]?\.)*\[?(\w+)\]?(?:[ ')]|$)(?!AS i|AS k)/.exec(sql)?.[1]]
  if (table === undefined) return wire.failure(208, "Invalid object name.")
  if (sql.includes("is_primary_key")) {
    return wire.resultSet([["name", "nvarchar"]], table.key?.map((name) => [name]) ?? [])
  }
  if (sql.includes("sp_describe_first_result_set")) return described(table)
  const list = /SELECT (.*?) FROM/.exec(sql)[1]
  return ((table.answers ??= {})[list] ??= selected(table, list))
}

/** `tables` has `{ columns, rows, key, failsWith }` by name. With `credentials` the server has TLS. Its user is `reader`. */
export const startTdsServer = async (tables, credentials) => {
  const state = { tables, statements: [], logins: 0, snapshots: 1, versioned: false }
  const serve = (stream) => {
    const reply = (message) => stream.write(wire.packets(wire.PACKET.reply, message))
    const stop = wire.onMessages(stream, (type, body) => {
      if (type === wire.PACKET.batch) {
        state.statements.push(wire.sqlOf(body))
        reply(answer(state, wire.sqlOf(body)))
      } else if (type === wire.PACKET.login) {
        state.logins++
        const user = wire.userOf(body)
        reply(user === "reader" ? wire.loginAccepted() : wire.failure(18456, `Login failed for user '${user}'.`))
      } else {
        reply(wire.prelogin(credentials !== undefined))
        if (credentials === undefined) return
        stop()
        wire.startTls(stream, credentials).then(serve, () => stream.destroy())
      }
    })
  }
  const server = createServer((socket) => serve(socket.on("error", () => undefined)))
  await once(server.listen(0, "127.0.0.1"), "listening")
  return Object.assign(state, {
    url: `mssql://reader:secret@127.0.0.1:${server.address().port}/finance`,
    stop: () => void server.close()
  })
}
