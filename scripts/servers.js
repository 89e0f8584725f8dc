/** What the throwaway servers have in common. */
import { execFileSync } from "node:child_process"
import { once } from "node:events"
import { createServer } from "node:net"

export const freePort = async () => {
  const server = createServer().listen(0, "127.0.0.1")
  await once(server, "listening")
  const { port } = server.address()
  await once(server.close(), "close")
  return port
}

/** A database refuses to run as root. */
export const unprivileged = () => {
  const id = (option) => Number(execFileSync("id", [option, "nobody"]))
  return process.getuid?.() === 0 ? { uid: id("-u"), gid: id("-g") } : {}
}
