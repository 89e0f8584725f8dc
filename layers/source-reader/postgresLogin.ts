import { once } from "node:events"
import pg from "pg"
import { APPLICATION_NAME, type Target, type Wires } from "./SqlDriver.js"

const CANCEL_REQUEST = 80877102

export const newClient = (target: Target, wires: Wires): pg.Client => {
  const { database, host, options, password, pem, port, tls = "off", user } = target
  const identity = tls === "verify-ca" ? { checkServerIdentity: () => undefined } : {}
  // pg takes whatever is left out or empty from the PG* variables and ~/.pgpass, which are for Scribe's own database.
  const config = {
    host,
    port,
    user,
    database: database ?? user,
    password: () => password,
    ssl: tls !== "off" && { ...pem, ...identity, rejectUnauthorized: tls !== "no-verify" },
    sslnegotiation: "postgres" as const,
    client_encoding: "utf8",
    application_name: options.application_name || APPLICATION_NAME,
    stream: wires.newSocket
  }
  const client = new pg.Client(config).on("error", wires.onLost)
  const { connectionParameters } = client as unknown as { connectionParameters: object }
  Object.assign(connectionParameters, { options: options.options, replication: undefined })
  return client
}

/** Postgres does not notice a closed connection until it has a row to send. */
export const cancel = async (client: pg.Client, { host, port }: Target, { newSocket }: Wires): Promise<unknown> => {
  const { processID, secretKey } = client as unknown as { processID: number; secretKey: number }
  const request = Buffer.alloc(16)
  for (const [index, word] of [16, CANCEL_REQUEST, processID, secretKey].entries()) {
    request.writeInt32BE(word, index * 4)
  }
  const socket = newSocket().connect(host.startsWith("/") ? { path: `${host}/.s.PGSQL.${port}` } : { host, port })
  return once(socket.end(request), "finish")
}
