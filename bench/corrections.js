import assert from "node:assert/strict"
import { writeFileSync } from "node:fs"
import { SHAPES, writeFile } from "./shapes.js"

const FEW_ROWS = 1000
const CORRECTIONS = 1000

/** Scribe beside itself: with corrections and without, and with many Records and few. */
export const correctionSuite = ({ inFolder, ours, settled, startAfresh, useFile }, rows) => {
  const shape = SHAPES.suppliers
  const keyOf = (row) => shape.line(row, false).split(",")[0]
  writeFile(inFolder("few.csv"), shape, FEW_ROWS, 0)
  writeFile(inFolder("first.csv"), shape, rows, 0)
  const changed = writeFile(inFolder("changed.csv"), shape, rows, 1)
  const corrected = Array.from(
    { length: CORRECTIONS },
    (_, index) => `${keyOf(Math.floor((index * rows) / CORRECTIONS))},Corrected\n`
  )
  writeFileSync(inFolder("corrections.csv"), `supplier_code,legal_name\n${corrected.join("")}`)

  const json = (...words) => {
    const result = ours([...words, "--json"])
    return { ...result, ...JSON.parse(result.stdout) }
  }
  const load = (file) => (startAfresh(file, shape.key), json("sync", "bench", "feed"))
  const resync = () => {
    useFile("changed.csv")
    const result = settled(() => json("sync", "bench", "feed"))
    assert.deepEqual([result.changed, result.merge], [changed, "merged"])
    return result
  }
  const smallWork = () => {
    const edit = settled(() => json("records", "set", "bench", "Item", keyOf(1), "tier=tin"))
    const branch = json("branches", "create", "bench", "fix")
    const steps = [json("records", "set", "bench", "Item", keyOf(2), "tier=tin", "--branch", "fix", "--as", "author")]
    steps.push(json("proposals", "open", "bench", "fix", "--as", "author"))
    for (const verb of ["show", "merge"]) {
      steps.push(json("proposals", verb, "bench", String(steps[1].id), "--as", "reviewer"))
    }
    assert.deepEqual(JSON.parse(ours(["sql", "SELECT count(*) FROM bench.item WHERE tier = 'tin'", "--json"]).stdout), [
      { count: 2 }
    ])
    const proposal = {
      seconds: steps.reduce((sum, { seconds }) => sum + seconds, 0),
      mebibytes: Math.max(...steps.map(({ mebibytes }) => mebibytes))
    }
    return { edit, branch, proposal }
  }

  const measure = () => {
    load("few.csv")
    const few = smallWork()
    load("first.csv")
    const plain = resync()
    const many = smallWork()
    const revert = json("runs", "revert", "bench", String(plain.run))
    assert.equal(revert.changed, changed)
    load("first.csv")
    assert.equal(json("records", "import", "bench", "Item", "corrections.csv").changed, CORRECTIONS)
    return {
      "1% changed, 1,000 corrections (to none)": [plain, resync()],
      "an edit (to 1,000 Records)": [few.edit, many.edit],
      "a new branch (to 1,000 Records)": [few.branch, many.branch],
      "edit, open, show, merge (to 1,000 Records)": [few.proposal, many.proposal],
      "revert of the 1% run (to that run)": [plain, revert]
    }
  }
  return { title: "the shape of suppliers", measure }
}
