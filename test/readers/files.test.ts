import * as Effect from "effect/Effect"
import * as fc from "effect/FastCheck"
import * as Layer from "effect/Layer"
import { appendFileSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { gzipSync } from "node:zlib"
import { describe, expect, onTestFinished, test, vi } from "vitest"
import { ReaderLive } from "../../programs/layers.js"
import { SourceReader } from "../../services/SourceReader.js"
import { matchingNames } from "../../src/files/patterns.js"
import { downloadName } from "../../src/files/secretUrls.js"
import { newFolder } from "../support/databases.js"
import { CSV, readFolder } from "../support/reading.js"
import { answering, newReceiver } from "../support/receiver.js"
import { settingsIn } from "../support/store.js"

const SETTING = "LOREBASE__SCRIBE__SOURCES__CSV__"
const MANY = `id,words\n${Array.from({ length: 40_000 }, (_, id) => `${id},é ${id * 7919}\n`).join("")}`

const folderOf = (files) => {
  const folder = newFolder()
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true })
    writeFileSync(join(folder, name), content)
  }
  return folder
}
const readPath = (folder, path, options) => readFolder(folder, { source: { path }, ...options })

describe("a pattern", () => {
  const drops = () =>
    folderOf({
      "drops/day-9.csv": "id\n9\n",
      "drops/day-10.csv": "id\n10\n",
      "drops/day-11.csv.part": "id\n11\n",
      "drops/day-12.csv/inner.csv": "id\n12\n",
      "drops/.day-13.csv": "id\n13\n",
      "drops/~$day-14.csv": "id\n14\n"
    })
  const partsOf = (folder, path) =>
    Effect.flatMap(SourceReader, ({ parts }) => parts({ source: { ...CSV, path } })).pipe(
      Effect.provide(Layer.provide(ReaderLive, settingsIn(folder))),
      Effect.runPromise
    )

  test("reads its last match, or the one that is asked for", async () => {
    expect(await readPath(drops(), "drops/*.csv")).toMatchObject({ name: "day-10.csv", rows: [{ id: "10" }] })
    expect(await readPath(drops(), "drops/*.csv", { part: "day-9.csv" })).toMatchObject({ rows: [{ id: "9" }] })
    await expect(readPath(drops(), "drops/*.csv", { part: ".day-13.csv" })).rejects.toThrow("no longer matches")
  })

  test("lists plain files in order, with a stamp that changes when one is written", async () => {
    const folder = drops()
    const before = await partsOf(folder, "drops/*.csv")
    expect(before.map(({ name }) => name)).toEqual(["day-9.csv", "day-10.csv"])
    appendFileSync(join(folder, "drops/day-9.csv"), "90\n")
    const after = await partsOf(folder, "drops/*.csv")
    expect(after.map(({ stamp }, index) => stamp === before[index].stamp)).toEqual([false, true])
    expect(await partsOf(folder, "drops/day-9.csv")).toBeUndefined()
  })

  test("fails without a match", async () => {
    await expect(readPath(drops(), "drops/*.tsv")).rejects.toThrow("drops/*.tsv matches no file")
    await expect(readPath(drops(), "gone/*.csv")).rejects.toThrow("The folder of gone/*.csv does not exist")
  })

  test("gives way to a file of that very name", async () => {
    const folder = folderOf({ "items[1].csv": "id\nreal\n", "items1.csv": "id\nmatch\n" })
    expect((await readPath(folder, "items[1].csv")).rows).toEqual([{ id: "real" }])
  })

  test("neither lists nor follows a link outside the roots", async () => {
    const folder = folderOf({ "drops/a.csv": "id\n1\n", "private/salaries.csv": "id\n1\n" })
    const environment = { [`${SETTING}ALLOWED_ROOTS`]: "drops" }
    await expect(readPath(folder, "private/*.csv", { environment })).rejects.toThrow(/^private\/\*\.csv lies outside/)
    symlinkSync(join(folder, "private/salaries.csv"), join(folder, "drops/b.csv"))
    await expect(readPath(folder, "drops/*.csv", { environment })).rejects.toThrow("drops/b.csv lies outside")
  })

  test("matches as a plain model of it does", () => {
    const accepts = { "?": () => true, "[a-b]": (c) => c === "a" || c === "b", "[!a]": (c) => c !== "a" }
    const fits = ([token, ...tokens], name) => {
      if (token === undefined) return name.length === 0
      if (token === "*") return fits(tokens, name) || (name.length > 0 && fits([token, ...tokens], name.slice(1)))
      return name.length > 0 && (accepts[token]?.(name[0]) ?? token === name[0]) && fits(tokens, name.slice(1))
    }
    const letters = ["a", "b", "(", "😀"]
    const listOf = (items) => fc.array(fc.constantFrom(...items), { maxLength: 5 })
    fc.assert(
      fc.property(listOf([...letters, "*", "*", "*", ...Object.keys(accepts)]), listOf(letters), (tokens, name) => {
        expect(matchingNames(tokens.join(""), [name.join("")]).length > 0).toBe(fits(tokens, name))
      })
    )
    expect(matchingNames(`${"*a".repeat(40)}*b`, ["a".repeat(250)])).toEqual([])
  })
})

describe("a .gz file", () => {
  const readPacked = (bytes, options) => readPath(folderOf({ "items.csv.gz": bytes }), "items.csv.gz", options)
  const packed = gzipSync(MANY)
  const twoEncodings = { environment: { [`${SETTING}ENCODINGS`]: "utf-8,windows-1252" } }

  test("gives the rows of what it holds, in several members and other encodings too", async () => {
    const { rows } = await readPacked(Buffer.concat([gzipSync(`\ufeff${MANY}`), gzipSync("x,last")]))
    expect([rows.length, rows[1], rows.at(-1)]).toEqual([
      40_001,
      { id: "1", words: "é 7919" },
      { id: "x", words: "last" }
    ])
    expect((await readPacked(gzipSync(Buffer.from("id\n\x80\n", "latin1")), twoEncodings)).rows).toEqual([{ id: "€" }])
  })

  test.each([
    ["is empty", Buffer.alloc(0)],
    ["ends half way", packed.subarray(0, packed.length / 2)],
    ["lacks its checksum", packed.subarray(0, -8)],
    ["has the wrong checksum", Buffer.concat([packed.subarray(0, -8), Buffer.alloc(4), packed.subarray(-4)])],
    ["is plain text", MANY]
  ])("fails when it %s", async (_, bytes) => {
    await expect(readPacked(bytes)).rejects.toThrow("items.csv.gz is cut off, damaged or not gzip")
    await expect(readPacked(bytes, twoEncodings)).rejects.toThrow("is cut off")
  })

  test("may not unpack to more than max_bytes", async () => {
    const environment = { [`${SETTING}MAX_BYTES`]: "400000" }
    await expect(readPacked(packed, { environment })).rejects.toThrow("unpacks to more than 400,000 bytes")
  })

  test("fails when it is written to meanwhile", async () => {
    const folder = folderOf({ "items.csv.gz": packed })
    const meanwhile = () => appendFileSync(join(folder, "items.csv.gz"), gzipSync("x,y\n"))
    await expect(readPath(folder, "items.csv.gz", { meanwhile })).rejects.toMatchObject({ _tag: "SourceChanged" })
  })
})

describe("a URL", () => {
  const readUrl = (url, settings = {}, type = "csv") => {
    vi.stubEnv("FEED", url)
    onTestFinished(() => void vi.unstubAllEnvs())
    const all = { ALLOWED_SCHEMES: "http", ALLOWED_HOSTS: "127.0.0.1", ALLOW_PRIVATE_TARGETS: "true", ...settings }
    return readFolder(newFolder(), {
      source: { type, path: undefined, connection: "secret://env/FEED" },
      environment: {
        LOREBASE__SCRIBE__SOURCES__ALLOWED_CONNECTIONS: "secret://env/FEED",
        ...Object.fromEntries(Object.entries(all).map(([name, value]) => [SETTING + name, value]))
      }
    })
  }

  test.each([
    ["plain", MANY],
    ["compressed", gzipSync(MANY)]
  ])("is fetched once, %s", async (_, body) => {
    const { requests, url } = await newReceiver((response) => response.end(body))
    const { name, rows } = await readUrl(`${url}/hush/items.csv?token=hush`)
    expect([name, rows.length, requests.map(({ url }) => url)]).toEqual([
      "items.csv",
      40_000,
      ["/hush/items.csv?token=hush"]
    ])
  })

  const whole = (response) => response.end(MANY)
  const half = (response) => response.write(MANY, () => response.destroy())
  test.each([
    ["a redirect", answering(302, { location: "/hush" }), {}, "SourceUnreadable", "redirects are not followed"],
    ["404", answering(404), {}, "SourceUnreadable", "answered 404"],
    ["429", answering(429), {}, "SourceUnavailable", "answered 429"],
    ["503", answering(503), {}, "SourceUnavailable", "answered 503"],
    ["half an answer", half, {}, "SourceUnavailable", "failed"],
    ["silence", () => {}, { TIMEOUT_S: "0.2" }, "SourceUnavailable", "timeout_s"],
    ["a large answer", whole, { MAX_BYTES: "1000" }, "SourceUnreadable", "max_bytes"],
    ["another host", whole, { ALLOWED_HOSTS: "" }, "SourceUnreadable", "allowed_hosts"],
    ["another scheme", whole, { ALLOWED_SCHEMES: "https" }, "SourceUnreadable", "allowed_schemes"],
    ["a private address", whole, { ALLOW_PRIVATE_TARGETS: "false" }, "SourceUnreadable", "allow_private_targets"]
  ])("fails on %s, and shows nothing of itself", async (_, answer, settings, _tag, words) => {
    const { port, requests } = await newReceiver(answer)
    const error = await readUrl(`http://me:hush@127.0.0.1:${port}/hush?key=hush`, settings).catch((error) => error)
    expect(error).toMatchObject({
      _tag,
      message: expect.stringMatching(`^secret://env/FEED cannot be fetched.*${words}`)
    })
    expect(error.message).not.toMatch(new RegExp(`hush|127\\.0|${port}`))
    expect(requests.length).toBeLessThan(2)
  })

  test("is refused as a path, without being shown", async () => {
    await expect(readPath(newFolder(), "http://127.0.0.1/hush")).rejects.toThrow(
      /^The path is a URL\. Put it in a secret/
    )
  })

  test.each([
    ["Suppliers_2024-03-04.csv.gz", "Suppliers_2024-03-04.csv.gz"],
    ["", "download"],
    ["hunter2", "download"],
    ["x7Kq9ZpL2mVb.csv", "download"],
    ["3f2b8c1e-9a4d-4e7b-8c2f-1d5e6a7b8c9d.csv", "download"]
  ])("that ends in /%s is called %s", (segment, name) => {
    expect(downloadName(new URL(`https://example.com/a/${segment}?b`))).toBe(name)
  })
})
