/** A throwaway Postgres server on loopback, for the tests and the benchmark. */
import { execFileSync } from "node:child_process"
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { delimiter, join } from "node:path"
import { freePort, unprivileged } from "./servers.js"

const DEBIAN = "/usr/lib/postgresql"

const programFolder = () => {
  const versions = existsSync(DEBIAN) ? readdirSync(DEBIAN).sort((a, b) => b - a) : []
  const folders = [...process.env.PATH.split(delimiter), ...versions.map((version) => join(DEBIAN, version, "bin"))]
  const found = folders.find((folder) => existsSync(join(folder, "initdb")))
  if (found === undefined) {
    throw new Error("Postgres's initdb was not found. Install the server, or put it on the PATH.")
  }
  return found
}

export const startPostgres = async (settings = {}) => {
  const [programs, user, port] = [programFolder(), unprivileged(), await freePort()]
  const folder = mkdtempSync(join(tmpdir(), "scribe-postgres-"))
  if (user.uid !== undefined) chownSync(folder, user.uid, user.gid)
  const run = (program, ...words) =>
    execFileSync(join(programs, program), ["-D", "data", ...words], { ...user, cwd: folder })
  const options = Object.entries({ port, listen_addresses: "127.0.0.1", unix_socket_directories: "''", ...settings })
  run("initdb", "--username=postgres", "--auth=trust", "--encoding=UTF8", "--locale=C.UTF-8", "--no-sync")
  const start = () =>
    run("pg_ctl", "start", "--wait", "--log=log", "-o", options.map(([name, value]) => `-c ${name}=${value}`).join(" "))
  const crash = () => run("pg_ctl", "stop", "--mode=immediate")
  start()
  return {
    dsn: `postgres://postgres@127.0.0.1:${port}/postgres`,
    start,
    crash,
    stop: () => {
      if (existsSync(join(folder, "data/postmaster.pid"))) crash()
      rmSync(folder, { recursive: true })
    }
  }
}
