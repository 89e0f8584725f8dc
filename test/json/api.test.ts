import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, test } from "vitest"
import { newFolder } from "../support/databases.js"
import { httpSettings, readSource } from "../support/jsonReading.js"
import { answering, newReceiver } from "../support/receiver.js"

const [URL_FILE, TOKEN_FILE] = ["secret://file/url", "secret://file/token"]

const page =
  (ids, more = {}, headers = {}) =>
  (response) =>
    response.writeHead(200, headers).end(JSON.stringify({ data: ids.map((id) => ({ id })), ...more }))
const linked = (ids, target) => page(ids, {}, { link: `</first>; rel="first", <${target}>; rel="next"` })

/** A server that gives these answers in turn. */
const serving = async (...answers) => {
  const server = await newReceiver((response) => (answers.shift() ?? answering(400))(response))
  const read = async (http, { allowed = [URL_FILE], settings, url = `${server.url}/v2/items`, ...request } = {}) => {
    const folder = newFolder()
    writeFileSync(join(folder, "url"), url)
    writeFileSync(join(folder, "token"), "Bearer hunter2\n")
    const environment = {
      LOREBASE__SCRIBE__SOURCES__ALLOWED_CONNECTIONS: JSON.stringify(allowed),
      ...httpSettings(settings)
    }
    const source = { type: "http_json", connection: URL_FILE, records_path: "data", http }
    const { name, raw } = await readSource(folder, environment, { source, columns: ["id"], ...request })
    return { ids: raw.map(({ cells }) => cells[0]).join(""), locators: raw.map(({ line }) => `${name}:${line}`) }
  }
  return { ...server, read, queries: () => server.requests.map(({ url }) => url.split("?")[1] ?? "") }
}

const CURSOR = { pagination: { type: "cursor", cursor_path: "next" } }
const LINK = { pagination: { type: "link" } }
const PAGE = { pagination: { type: "page" } }

describe("paging", () => {
  test("without it there is one request", async () => {
    const { read } = await serving(linked(["a", "b"], "/more"))
    expect(await read()).toEqual({ ids: "ab", locators: ["items:1", "items:2"] })
  })

  test("a cursor is followed past an empty page, with the size, the watermark and the URL's own query", async () => {
    const big = (response) => response.end('{"data":[],"next":9007199254740993}')
    const { queries, read, url } = await serving(page(["a"], { next: "x+/ &" }), big, page(["b"], { next: null }))
    const http = { pagination: { ...CURSOR.pagination, size_param: "n", page_size: 5 }, since_param: "since" }
    const since = { type: "timestamp", value: "2024-03-04T10:00:00.000001Z" }
    expect(await read(http, { url: `${url}/items/?$f=a%20b,c&n=1`, since })).toEqual({
      ids: "ab",
      locators: ["items:1", "items:2"]
    })
    const base = "$f=a%20b,c&n=5&since=2024-03-04T10%3A00%3A00.000001Z"
    expect(queries()).toEqual([base, `${base}&cursor=x%2B%2F%20%26`, `${base}&cursor=9007199254740993`])
  })

  test.each([
    [{ type: "page" }, ["page=1", "page=2", "page=3"]],
    [{ type: "page", page_param: "p", start_page: 0 }, ["p=0", "p=1", "p=2"]],
    [{ type: "offset", page_size: 5 }, ["offset=0", "offset=2", "offset=3"]]
  ])("%j goes past short pages to an empty one, which max_pages does not count", async (pagination, expected) => {
    const { queries, read } = await serving(page(["a", "b"]), page(["c"]), page([]))
    expect((await read({ pagination, max_pages: 2 })).ids).toBe("abc")
    expect(queries()).toEqual(expected)
  })

  test("a server that ignores the page number is found out at once", async () =>
    expect((await serving(page(["a"]), page(["a"]))).read(PAGE)).rejects.toThrow(/page 2: .*same records/))

  test("links are followed past an empty page, with the URL's password", async () => {
    const { port, read, requests } = await serving(
      linked(["a"], "?p=2,3"),
      answering(204, { link: "<b>; rel=next" }),
      page(["b"])
    )
    expect((await read(LINK, { url: `http://u:p@127.0.0.1:${port}/v2/a` })).ids).toBe("ab")
    expect(requests.map(({ headers, url }) => `${url} ${headers.authorization}`)).toEqual(
      ["/v2/a", "/v2/a?p=2,3", "/v2/b"].map((path) => `${path} Basic dTpw`)
    )
  })

  test("a link can be in the answer", async () => {
    const { read } = await serving(page(["a"], { "@odata.nextLink": "/more" }), page(["b"]))
    expect((await read({ pagination: { type: "link", link_path: "@odata.nextLink" } })).ids).toBe("ab")
  })

  describe.each([
    ["cursor", CURSOR, (ids, next) => page(ids, { next })],
    ["link", LINK, linked]
  ])("a %s that repeats", (_, http, pointing) => {
    const start = [pointing(["a"], "x"), pointing(["b"], "y")]
    test("is the end after an empty page", async () =>
      expect((await (await serving(...start, pointing([], "y"))).read(http)).ids).toBe("ab"))
    test("fails the run otherwise", async () =>
      expect((await serving(...start, pointing(["c"], "x"))).read(http)).rejects.toThrow(/page 3: .*read already/))
  })

  test.each([
    [{ ...CURSOR, max_pages: 2 }, 9, "raise http.max_pages"],
    [{ ...PAGE, max_pages: 9 }, 2, "raise scribe.sources.http_json.max_pages"]
  ])("a Source with too many pages fails", async (http, max_pages, advice) => {
    const { read } = await serving(...["a", "b", "c"].map((id) => page([id], { next: id })), page([]))
    await expect(read(http, { settings: { max_pages } })).rejects.toThrow(new RegExp(`more than 2 pages.*${advice}`))
  })
})

describe("failures", () => {
  const dropping = (response) => response.write('{"data":[{"id":"x"},', () => response.destroy())

  test("busy, broken and cut answers are tried again, and give no row twice", async () => {
    const busy = answering(429, { "retry-after": "3600" })
    const cut = (response) => response.end('{"data":[')
    const { read } = await serving(page(["a"]), busy, answering(503), dropping, cut, page(["b"]), page([]))
    expect((await read(PAGE, { settings: { backoff_max_s: 0.01, max_attempts: 5 } })).ids).toBe("ab")
  })

  test("after the last attempt the Source is unavailable", async () => {
    const { read, requests } = await serving(answering(500), answering(500), page(["a"]))
    await expect(read({}, { settings: { max_attempts: 2 } })).rejects.toMatchObject({
      _tag: "SourceUnavailable",
      message: expect.stringMatching(/status 500. Gave up after 2 attempts/)
    })
    expect(requests).toHaveLength(2)
  })

  test("a server that never answers is given up", async () =>
    expect(
      (await serving(() => undefined)).read({}, { settings: { max_attempts: 1, timeout_s: 0.05 } })
    ).rejects.toMatchObject({ _tag: "SourceUnavailable", message: expect.stringContaining("http_json.timeout_s") }))

  test.each([
    [/status 401/, (response) => response.writeHead(401).end("hunter2")],
    [/Redirects are not followed/, answering(302, { location: "/hunter2" })],
    [/is not JSON/, (response) => response.end("<p>hunter2")],
    [/no array at the records_path "data"/, (response) => response.end('{"error":"hunter2"}')],
    [/neither text nor a number/, page(["a"], { next: { token: "hunter2" } })],
    [/http_json.max_bytes/, page(["hunter2".repeat(200)])]
  ])("%s fails at once, with nothing of the URL or the answer", async (pattern, answer) => {
    const { read, requests, url } = await serving(answer)
    const error = await read(CURSOR, { url: `${url}/a?key=hunter2`, settings: { max_bytes: 1000 } }).catch((e) => e)
    expect(error).toMatchObject({ _tag: "SourceUnreadable", message: expect.stringMatching(pattern) })
    expect(error.message).not.toContain("hunter2")
    expect(requests).toHaveLength(1)
  })

  test.each([{ allowed_hosts: "[]" }, { allowed_schemes: "https" }, { allow_private_targets: false }])(
    "with %j nothing is sent",
    async (settings) => {
      const { read, requests } = await serving(page(["a"]))
      await expect(read({}, { settings })).rejects.toThrow(`scribe.sources.http_json.${Object.keys(settings)}`)
      expect(requests).toEqual([])
    }
  )
})

describe("secrets", () => {
  const http = { ...LINK, headers: { Authorization: TOKEN_FILE, "X-Tenant": "acme" } }
  const elsewhere = "https://other.example"

  test("a header goes to its origin, and a link to another is not followed", async () => {
    const other = await newReceiver()
    const { read, requests, url } = await serving(linked(["a"], `${other.url}/more`))
    const allowed = [URL_FILE, { reference: TOKEN_FILE, origin: `${url}/`, domains: ["crm"] }]
    await expect(read(http, { allowed, domain: "crm" })).rejects.toThrow("another origin")
    expect(requests).toMatchObject([{ headers: { authorization: "Bearer hunter2", "x-tenant": "acme" } }])
    expect(other.requests).toEqual([])
  })

  test.each([
    [/token is not allowed\. Add/, () => [URL_FILE]],
    [/token .* has to be bound to an origin/, () => [URL_FILE, TOKEN_FILE]],
    [/token is bound to another origin/, () => [URL_FILE, { reference: TOKEN_FILE, origin: "http://127.0.0.1" }]],
    [/token is not allowed in this Domain/, (origin) => [URL_FILE, { reference: TOKEN_FILE, origin, domains: ["hr"] }]],
    [/url is not allowed in this Domain/, () => [{ reference: URL_FILE, domains: ["hr"] }]],
    [/url is not a URL on the origin/, () => [{ reference: URL_FILE, origin: elsewhere }]],
    [
      /token is bound to another origin/,
      (origin) => [
        URL_FILE,
        { reference: TOKEN_FILE, origin, domains: ["hr"] },
        { reference: TOKEN_FILE, origin: elsewhere, domains: ["crm"] }
      ]
    ]
  ])("%s, so nothing is sent", async (pattern, allowedAt) => {
    const { read, requests, url } = await serving(page(["a"]))
    await expect(read(http, { allowed: allowedAt(url), domain: "crm" })).rejects.toThrow(pattern)
    expect(requests).toEqual([])
  })

  test("a token in the path stays out of locators", async () => {
    const { read, url } = await serving(page(["a"]))
    expect((await read({}, { url: `${url}/feed/0123456789abcdef0123` })).locators).toEqual(["feed:1"])
  })
})
