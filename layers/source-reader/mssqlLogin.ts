import { once } from "node:events"
import { Connection } from "tedious"
import { APPLICATION_NAME, type Target, type Wires } from "./SqlDriver.js"

export class TlsNotOffered extends Error {}

/** Asked to encrypt, tedious still sends the password in the clear to a server that says it cannot. */
class EncryptedConnection extends Connection {
  override sendLogin7Packet(): void {
    if (this.config.options.encrypt !== "strict" && !this.messageIo.tlsNegotiationComplete) throw new TlsNotOffered()
    super.sendLogin7Packet()
  }
}

/** Where the URL says nothing of TLS, it is used and checked if the server has it. */
export const login = async (target: Target, wires: Wires): Promise<Connection> => {
  const { database, host, options, password, pem, port, settings, tls, user } = target
  const connection = new (tls === undefined || tls === "off" ? Connection : EncryptedConnection)({
    server: host,
    authentication: { type: "default", options: { userName: user, password } },
    options: {
      port,
      database,
      appName: APPLICATION_NAME,
      encrypt: options.encrypt?.toLowerCase() === "strict" ? "strict" : tls !== "off",
      trustServerCertificate: tls === "no-verify",
      serverName: options.hostNameInCertificate,
      cryptoCredentialsDetails: { ...pem },
      readOnlyIntent: options.applicationIntent?.toLowerCase() === "readonly",
      // The session has the time limits, and the worker tries again.
      connectTimeout: (settings.connect_timeout_s + 1) * 1000,
      requestTimeout: 0,
      maxRetriesOnTransientErrors: 0,
      // A server may redirect the login, so tedious says where to connect to.
      connector: async (to = { host, port }) => {
        const socket = wires.newSocket().connect(to.port, to.host)
        await once(socket, "connect")
        return socket
      }
    }
  })
  // A failed login's own error has no number.
  let number: number | undefined
  connection.on("error", wires.onLost).on("errorMessage", (token) => (number ??= token.number))
  return new Promise((resolve, reject) =>
    connection.connect((error) => {
      if (error === undefined) return resolve(connection)
      reject(Object.assign(error, { number }))
    })
  )
}
