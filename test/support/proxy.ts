import { once } from "node:events"
import { connect, createServer } from "node:net"
import { onTestFinished } from "vitest"

/** Listens on loopback until the test ends, and gives the port. */
export const listening = async (serve) => {
  const sockets = new Set()
  const server = createServer((socket) => {
    sockets.add(socket.on("error", () => undefined))
    serve(socket)
  })
  await once(server.listen(0, "127.0.0.1"), "listening")
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy()
    server.close()
  })
  return server.address().port
}

/**
 * Stands between a client and the server at a URL. After `breakAfter(bytes, how)`, a connection gets that much of the
 * server's answers, and is then ended, reset, or left silent.
 */
export const newProxy = async (url) => {
  const { hostname, port } = new URL(url)
  let [limit, ending] = [Infinity, "end"]
  const proxy = { passed: 0, breakAfter: (bytes, how = "end") => ([limit, ending] = [bytes, how]) }
  const ownPort = await listening((client) => {
    const server = connect(Number(port), hostname).on("error", () => client.destroy())
    let passed = 0
    client.on("close", () => server.destroy()).on("drain", () => server.resume())
    client.pipe(server)
    server.on("end", () => client.end())
    server.on("data", (bytes) => {
      if (!client.write(bytes.subarray(0, Math.min(bytes.length, limit - passed)))) server.pause()
      passed += bytes.length
      proxy.passed += bytes.length
      if (passed < limit) return
      client.unpipe(server).resume()
      server.destroy()
      if (ending === "end") client.end()
      if (ending === "reset") client.resetAndDestroy()
    })
  })
  return Object.assign(proxy, { url: Object.assign(new URL(url), { hostname: "127.0.0.1", port: ownPort }).href })
}
