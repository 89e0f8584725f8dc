/** A table as the Source, with the rows and the schema of the suppliers file. */
import assert from "node:assert/strict"
import { readFileSync, writeFileSync } from "node:fs"
import { parseDocument } from "yaml"
import { startMariaDb } from "../scripts/mariadb.js"
import { baselineScript } from "./baseline.js"
import { psql, timed } from "./processes.js"
import { SHAPES, writeFile } from "./shapes.js"

const shape = SHAPES.suppliers
const columns = Object.entries(shape.columns)
const definitions = columns.map(([name, type]) => `${name} ${type}`).join(", ")
const CONNECTION = "secret://file/upstream.url"
const WORKS = ["first load", "same rows", "1% changed"]

/** Writes the two files, and gives a function that takes a new Kind through `WORKS`: from a table, or else from them. */
const preparePasses = ({ inFolder, ours, startAfresh, syncFeed, useFile }, rows) => {
  writeFile(inFolder("first.csv"), shape, rows, 0)
  const changed = writeFile(inFolder("changed.csv"), shape, rows, 1)
  const edit = (name, change) => {
    const document = parseDocument(readFileSync(inFolder(name), "utf8"))
    change(document)
    writeFileSync(inFolder(name), String(document))
  }
  const useTables = (type) => {
    edit("lorebase.yaml", (settings) => settings.setIn(["scribe", "sources", "allowed_connections"], [CONNECTION]))
    edit("bench.schema.yaml", (schema) => {
      const source = schema.getIn(["sources", "feed"])
      for (const key of ["path", "delimiter", "encoding", "decimal_separator"]) source.delete(key)
      source.set("type", type)
      source.set("connection", CONNECTION)
    })
    ours(["schema", "apply", "bench.schema.yaml"])
  }
  return (type, urlOf) => {
    startAfresh("first.csv", shape.key)
    if (type !== "csv") useTables(type)
    const sync = (state, expected) => {
      if (type === "csv") useFile(`${state}.csv`)
      else writeFileSync(inFolder("upstream.url"), urlOf(state))
      return syncFeed(rows, expected)
    }
    return [sync("first", [rows, 0]), sync("first", [0, 0]), sync("changed", [0, changed])]
  }
}

const summaryOf = (table) => `SELECT sum(hashtext(ROW(${Object.keys(shape.columns)})::text))::text AS sum FROM ${table}`
const ourSummary = ({ ours }) => JSON.parse(ours(["sql", summaryOf("bench.item"), "--json"]).stdout)[0].sum

const beside = (yardstick, theirs, ours) =>
  Object.fromEntries(WORKS.map((work, at) => [`${work} (to ${yardstick})`, [theirs[at], ours[at]]]))

/** Beside hand-written SQL that loads the file. Each state of the table is in a database of its own. */
export const postgresSuite = (workspace, rows) => {
  const { dsn, inFolder, settled } = workspace
  const pass = preparePasses(workspace, rows)
  const urlOf = (database) => dsn.replace(/bench$/, database)
  for (const state of ["first", "changed"]) {
    psql(urlOf("postgres"), ["-c", `CREATE DATABASE ${state}`])
    const load = [`CREATE TABLE feed (${definitions})`, "\\copy feed FROM pstdin CSV HEADER", "VACUUM ANALYZE feed"]
    psql(
      urlOf(state),
      load.flatMap((statement) => ["-c", statement]),
      { input: inFolder(`${state}.csv`) }
    )
  }
  writeFileSync(inFolder("baseline.sql"), baselineScript(shape))
  const measure = () => {
    const ours = pass("postgres_table", urlOf)
    const theirs = ["first", "first", "changed"].map((state) =>
      settled(() => psql(dsn, ["-1", "-f", inFolder("baseline.sql")], { input: inFolder(`${state}.csv`) }))
    )
    assert.equal(ourSummary(workspace), psql(urlOf("changed"), ["-c", summaryOf("feed")]).stdout)
    return beside("SQL", theirs, ours)
  }
  return { title: "a Postgres table on the same server", measure }
}

/** Beside Scribe's own CSV, which for the same rows reads only the file's fingerprint. */
export const mysqlSuite = async (workspace, rows) => {
  const pass = preparePasses(workspace, rows)
  const { dsn } = workspace.adopt(await startMariaDb({ innodb_buffer_pool_size: "512M", innodb_log_file_size: "256M" }))
  const values = columns.map(([name, type]) => `${name} = NULLIF(@${name}, '')${type === "boolean" ? " = 'true'" : ""}`)
  for (const state of ["first", "changed"]) {
    const load = `CREATE DATABASE ${state} CHARACTER SET utf8mb4; CREATE TABLE ${state}.feed (${definitions});
      LOAD DATA LOCAL INFILE '${workspace.inFolder(`${state}.csv`)}' INTO TABLE ${state}.feed CHARACTER SET utf8mb4
      FIELDS TERMINATED BY ',' OPTIONALLY ENCLOSED BY '"' IGNORE 1 LINES (${columns.map(([name]) => `@${name}`)}) SET ${values}`
    timed("mariadb", ["--no-defaults", "-uroot", "-h127.0.0.1", `-P${new URL(dsn).port}`, "--local-infile", "-e", load])
  }
  const measure = () => {
    const [csv, expected] = [pass("csv"), ourSummary(workspace)]
    const ours = pass("mysql_table", (state) => dsn.replace(/mysql$/, state))
    assert.equal(ourSummary(workspace), expected)
    return beside("CSV", csv, ours)
  }
  return { title: "a MariaDB table", measure }
}
