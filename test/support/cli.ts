import { spawn } from "node:child_process"
import { once } from "node:events"
import { readFileSync, writeFileSync } from "node:fs"
import { join, resolve } from "node:path"
import { text } from "node:stream/consumers"
import { expect, onTestFinished } from "vitest"
import { newDatabase, newFolder } from "./databases.js"

export const BIN = resolve("dist/lorebase-scribe.js")

/** The bundled program, in a folder of its own. */
export const cliIn = (folder, environment = {}) => {
  const start = (words, more = {}) => {
    const child = spawn(process.execPath, [BIN, ...words], {
      cwd: folder,
      env: { ...environment, ...more },
      stdio: ["ignore", "pipe", "pipe"]
    })
    const ended = Promise.all([text(child.stdout), text(child.stderr), once(child, "close")])
    return { child, result: ended.then(([stdout, stderr, [status, signal]]) => ({ stdout, stderr, status, signal })) }
  }
  const run = (...words) => start(words).result
  const ok = async (...words) => {
    const { status, stderr, stdout } = await run(...words)
    expect({ status, stderr }).toEqual({ status: 0, stderr: "" })
    return stdout
  }
  return {
    folder,
    environment,
    start,
    run,
    ok,
    json: async (...words) => JSON.parse(await ok(...words, "--json")),
    write: (name, content) => writeFileSync(join(folder, name), content),
    read: (name) => readFileSync(join(folder, name), "utf8")
  }
}

export const newCli = async (engine, environment = {}) => {
  const database = await newDatabase(engine)
  onTestFinished(database.drop)
  return { ...cliIn(newFolder(), { ...database.environment, ...environment }), dsn: database.dsn }
}
