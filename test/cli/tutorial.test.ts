import { execFile } from "node:child_process"
import { readFileSync, writeFileSync } from "node:fs"
import { delimiter, join } from "node:path"
import { promisify } from "node:util"
import { expect, onTestFinished, test } from "vitest"
import { BIN } from "../support/cli.js"
import { newDatabase, newFolder } from "../support/databases.js"

test("the tutorial's commands print what it shows", async () => {
  const { drop, environment } = await newDatabase()
  onTestFinished(drop)
  const [cwd, programs] = [newFolder(), newFolder()]
  writeFileSync(join(programs, "lorebase-scribe"), `#!/bin/sh\nexec "${process.execPath}" "${BIN}" "$@"\n`, {
    mode: 0o755
  })
  const env = { ...environment, PATH: programs + delimiter + process.env.PATH }

  const blocks = Array.from(
    readFileSync("docs/tutorial.md", "utf8").matchAll(/```console\n([^`]+)```/g),
    (match) => match[1]
  )
  const steps = blocks.flatMap((block) => block.split(/^\$ /m).slice(1))
  expect(steps.length).toBeGreaterThan(15)
  for (const [command, ...shown] of steps.map((step) => step.trimEnd().split("\n"))) {
    const { stdout } = await promisify(execFile)("sh", ["-ec", command], { cwd, env })
    expect(stdout, command).toContain(shown.join("\n"))
  }
})
