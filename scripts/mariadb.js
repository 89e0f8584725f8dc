/** A throwaway MariaDB server on loopback, for the tests and the benchmark. */
import { execFileSync, spawn } from "node:child_process"
import { once } from "node:events"
import { chownSync, existsSync, mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { delimiter, join } from "node:path"
import { freePort, unprivileged } from "./servers.js"

const programNamed = (name) =>
  [...process.env.PATH.split(delimiter), "/usr/sbin"].map((folder) => join(folder, name)).find(existsSync)

export const hasMariaDb = () => ["mariadbd", "mariadb-install-db"].every(programNamed)

export const startMariaDb = async (settings = {}) => {
  if (!hasMariaDb()) throw new Error("MariaDB's mariadbd was not found. Install the server, or put it on the PATH.")
  const [user, port] = [unprivileged(), await freePort()]
  const folder = mkdtempSync(join(tmpdir(), "scribe-mariadb-"))
  if (user.uid !== undefined) chownSync(folder, user.uid, user.gid)
  const common = ["--no-defaults", `--datadir=${join(folder, "data")}`, "--innodb-log-file-size=16M"]
  const setUp = ["--auth-root-authentication-method=normal", "--skip-test-db"]
  execFileSync(programNamed("mariadb-install-db"), [...common, ...setUp], { ...user, cwd: folder, stdio: "pipe" })
  const options = Object.entries({ port, bind_address: "127.0.0.1", socket: join(folder, "socket"), ...settings })
  const server = spawn(programNamed("mariadbd"), [...common, ...options.map(([name, value]) => `--${name}=${value}`)], {
    ...user,
    cwd: folder,
    stdio: ["ignore", "ignore", "pipe"]
  })
  const ended = once(server, "exit")
  await new Promise((resolve, reject) => {
    let log = ""
    server.stderr.on("data", (text) => (log += text).includes("ready for connections") && resolve())
    ended.then(() => reject(new Error(`MariaDB did not start:\n${log}`)), reject)
  })
  return {
    dsn: `mysql://root@127.0.0.1:${port}/mysql`,
    stop: async () => {
      server.kill("SIGKILL")
      await ended
      rmSync(folder, { recursive: true })
    }
  }
}
