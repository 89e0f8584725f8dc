import { execFileSync } from "node:child_process"
import { mkdtempSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join, resolve } from "node:path"

/** Creating an embedded database takes seconds, so the tests copy this one. It holds one empty Domain. */
export default ({ provide }) => {
  const scratch = mkdtempSync(join(tmpdir(), "scribe-test-"))
  writeFileSync(join(scratch, "schema.yaml"), "domain: {id: template}")
  execFileSync(process.execPath, [resolve("dist/lorebase-scribe.js"), "schema", "apply", "schema.yaml"], {
    cwd: scratch,
    env: {}
  })
  provide("scratch", scratch)
  return () => rmSync(scratch, { recursive: true })
}
