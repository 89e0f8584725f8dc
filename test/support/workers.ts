import { spawn } from "node:child_process"
import { once } from "node:events"
import { createInterface } from "node:readline"
import { expect, onTestFinished, vi } from "vitest"
import { BIN } from "./cli.js"

export const eventually = (check) => vi.waitFor(check, { timeout: 60_000, interval: 100 })

/** `{"scribe.worker.concurrency": 1}` as variables. */
export const variables = (settings) =>
  Object.fromEntries(
    Object.entries(settings).map(([key, value]) => [
      `LOREBASE__${key.replaceAll(".", "__").toUpperCase()}`,
      String(value)
    ])
  )

/** A real worker process, once it has started. A line of its log that is no JSON fails the test. */
export const startWorker = async ({ environment, folder }, settings = {}) => {
  const child = spawn(process.execPath, [BIN], {
    cwd: folder,
    env: { ...environment, ...variables(settings) },
    stdio: ["ignore", "ignore", "pipe"]
  })
  const log = []
  createInterface(child.stderr).on("line", (line) => log.push(JSON.parse(line)))
  const exit = once(child, "close").then(([status, signal]) => status ?? signal)
  const stop = (signal = "SIGTERM") => (child.kill(signal), exit)
  onTestFinished(() => stop("SIGKILL"))
  const said = (text) => log.some(({ message }) => message.includes(text))
  await eventually(() => expect(said("has started")).toBe(true))
  return { pid: child.pid, signal: (name) => child.kill(name), stop, log, said }
}

/** The Domain data, whose Source items has these further keys. */
export const withItems = async (cli, content, source = {}) => {
  cli.write("items.csv", content)
  await cli.ok("init", "items.csv")
  const keys = Object.entries(source).map(([key, value]) => `\n    ${key}: ${JSON.stringify(value)}`)
  if (keys.length > 0) {
    cli.write("data.schema.yaml", cli.read("data.schema.yaml").replace("\n    type: csv", `$&${keys.join("")}`))
    await cli.ok("schema", "apply", "data.schema.yaml")
  }
  return cli
}
