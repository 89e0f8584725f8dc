import { parquetWriteBuffer } from "hyparquet-writer"
import mysql from "mysql2/promise"
import { mkdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { gzipSync } from "node:zlib"
import { beforeAll, expect, test } from "vitest"
import { parse } from "yaml"
import { startMariaDb } from "../../scripts/mariadb.js"
import { SOURCE_TYPES } from "../../src/schema/sourceTypes.js"
import { newCli } from "../support/cli.js"
import { newDatabase, onServer } from "../support/databases.js"
import { withMariaDb, withServer } from "../support/needs.js"
import { newReceiver } from "../support/receiver.js"
import { startTdsServer } from "../support/tdsServer.js"
import { workbook } from "../support/workbooks.js"
import { variables } from "../support/workers.js"

const PARTS = [
  { code: "007", name: "Bolt" },
  { code: "010", name: "Nut" }
]
const CSV = "code,name\n007,Bolt\n010,Nut\n"
const TABLE =
  "CREATE TABLE parts (name varchar(9), code varchar(9) PRIMARY KEY); INSERT INTO parts VALUES ('Bolt', '007'), ('Nut', '010')"
const LOOPBACK = variables(
  Object.fromEntries(
    ["csv", "http_json"].flatMap((section) => [
      [`scribe.sources.${section}.allowed_schemes`, "http"],
      [`scribe.sources.${section}.allow_private_targets`, true]
    ])
  )
)

const suite = () => {
  let urls
  beforeAll(async () => {
    const [postgres, maria] = [await newDatabase("server"), await startMariaDb()]
    const tds = await startTdsServer({
      parts: { columns: { code: "nvarchar(9)", name: "nvarchar(9)" }, key: ["code"], rows: PARTS }
    })
    await onServer(postgres.dsn, TABLE)
    const admin = await mysql.createConnection({ uri: maria.dsn, multipleStatements: true })
    await admin.query(TABLE).finally(() => admin.end())
    urls = { PG_URL: postgres.dsn, MYSQL_URL: maria.dsn, MSSQL_URL: tds.url }
    return () => Promise.all([postgres.drop(), maria.stop(), tds.stop()])
  })

  const project = async () => {
    const { url } = await newReceiver((response, { url }) =>
      response.end(url.includes(".csv") ? CSV : JSON.stringify(PARTS))
    )
    const cli = await newCli("server", {
      ...urls,
      ...LOOPBACK,
      SHOP_URL: `${url}/parts`,
      FILE_URL: `${url}/parts.csv?t=hunter2`
    })
    mkdirSync(join(cli.folder, "data"))
    const columnData = ["code", "name"].map((name) => ({ name, type: "STRING", data: PARTS.map((part) => part[name]) }))
    const files = {
      "parts-1.csv.gz": gzipSync(CSV),
      "parts.xlsx": workbook({ Parts: [["code", "name"], ...PARTS.map(Object.values)] }),
      "parts.parquet": Buffer.from(parquetWriteBuffer({ columnData })),
      "parts.json": JSON.stringify({ parts: PARTS }),
      "parts.jsonl": PARTS.map((part) => `${JSON.stringify(part)}\n`).join("")
    }
    for (const [name, content] of Object.entries(files)) cli.write(`data/${name}`, content)
    return cli
  }

  test("the example of each type in the docs reads its rows", async () => {
    const { json, ok, write } = await project()
    const [settings, schema] = Array.from(
      readFileSync("docs/sources.md", "utf8").matchAll(/```yaml\n(.*?)```/gs),
      ([, text]) => text
    )
    write("lorebase.yaml", settings.replace("shop.example.com", "127.0.0.1"))
    write("schema.yaml", schema)
    await ok("schema", "apply", "schema.yaml")
    expect(
      Object.values(parse(schema).sources)
        .map(({ type }) => type)
        .sort()
    ).toEqual(Object.keys(SOURCE_TYPES).sort())
    for (const source of Object.keys(parse(schema).sources)) {
      expect(await json("sync", "shop", source)).toMatchObject({ source, added: 2, rows_failed: 0 })
      expect(await json("records", "list", "shop", "Part", "--branch", `source/${source}`)).toEqual(PARTS)
    }
  })

  test("init makes a working Source of each file, URL and table, and writes down no secret", async () => {
    const { json, read } = await project()
    const inputs = [
      ["data/parts-*.csv.gz"],
      ["data/parts.xlsx"],
      ["data/parts.parquet"],
      ["data/parts.json", "--records-path", "parts"],
      ["data/parts.jsonl"],
      ["--connection", "secret://env/FILE_URL"],
      ...Object.keys(urls).map((name) => ["--connection", `secret://env/${name}`, "--table", "parts"])
    ]
    for (const [index, words] of inputs.entries()) {
      const { attributes, domain, kind, source } = await json("init", ...words, "--domain", `d${index}`)
      expect(
        attributes.filter(({ key }) => key),
        String(words)
      ).toMatchObject([{ name: "code", type: "string" }])
      await json("sync", domain, source)
      expect(await json("records", "list", domain, kind), String(words)).toEqual(PARTS)
    }
    expect(read("lorebase.yaml") + read("d5.schema.yaml")).not.toContain("hunter2")
  })
}

withServer("every type of Source", () => withMariaDb("with real databases", suite))
