/** Syncs an example on the embedded database, corrects it, syncs again and shows the history. It works in a temporary folder. */
import { spawnSync } from "node:child_process"
import { copyFileSync, mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { fileURLToPath } from "node:url"

const here = (path) => fileURLToPath(new URL(path, import.meta.url))
const folder = mkdtempSync(join(tmpdir(), "scribe-demo-"))
// The demo must not reach a real database that this shell is set up for.
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("LOREBASE")))

const say = (text) => console.log(`\n# ${text}`)
const deliver = (name) => copyFileSync(here(name), join(folder, "suppliers.csv"))
const scribe = (...words) => {
  console.log(`\n$ lorebase-scribe ${words.map((word) => (word.includes(" ") ? `"${word}"` : word)).join(" ")}`)
  const { status } = spawnSync(process.execPath, [here("../dist/lorebase-scribe.js"), ...words], {
    cwd: folder,
    env,
    stdio: "inherit"
  })
  if (status !== 0) throw new Error(`The command ended with status ${status}.`)
}

try {
  say("A file becomes a typed table.")
  deliver("suppliers.csv")
  scribe("init", "suppliers.csv", "--domain", "supply", "--kind", "Supplier")
  scribe("sync", "supply", "suppliers")
  scribe("records", "list", "supply", "Supplier")

  say("Someone corrects a name.")
  scribe("records", "set", "supply", "Supplier", "S-002", "legal_name=Sample Freight Co.", "--as", "editor")

  say("The next export has one supplier more and one less, and that one has moved. The move lands, and the name stays.")
  deliver("suppliers-next.csv")
  scribe("sync", "supply", "suppliers")

  say("Every value has a history and an origin.")
  scribe("records", "history", "supply", "Supplier", "S-002")
  scribe("records", "blame", "supply", "Supplier", "S-002")
  scribe("sql", "SELECT supplier_code, city, _revision, _valid_to FROM supply.supplier_history ORDER BY 1, 3")

  say("Then upstream changes that name too. The other change lands, and this one waits for a person.")
  deliver("suppliers-renamed.csv")
  scribe("sync", "supply", "suppliers")
  scribe("proposals", "show", "supply", "3")
  scribe("proposals", "resolve", "supply", "3", "--conflict", "1", "--take", "ours")
  scribe("proposals", "merge", "supply", "3")
} finally {
  rmSync(folder, { recursive: true })
}
