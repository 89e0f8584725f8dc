/** What the reader of every database has to do, beyond the conformance suite. */
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { setTimeout as pause } from "node:timers/promises"
import { expect, test, vi } from "vitest"
import { listening, newProxy } from "./proxy.js"
import { collect, failureOf, numberSince, readUpstream } from "./upstreams.js"

const ORDERS = { table: "orders" }

/** 40 MB, which is more than the sockets between the server and the reader hold. */
export const BULK_ROWS = 20_000
const BULK = { table: "bulk" }

export const ORDERS_TABLE = [
  "CREATE TABLE orders (line int, code varchar(9), state varchar(9), Vendor_Id int, PRIMARY KEY (code, line))",
  "INSERT INTO orders VALUES (1, 'a', 'open', 9), (2, 'a', 'archived', 10), (1, 'b', 'open', NULL), (1, 'c', 'open', 11)"
]

/** `url()` is a database with `orders`, and `bulk`, whose rows have an `id` and 2,000 bytes of `filler`. */
export const streamsSafely = (url) => {
  test("the table is by default the last part of the Source's name, and gives its types and its key", async () => {
    const { key, name, rows, types } = await readUpstream(url(), {}, { name: "erp.orders" })
    expect([name, key, rows.length]).toEqual(["orders", ["code", "line"], 4])
    expect(types).toMatchObject({ line: "integer", code: "string" })
  })

  test("only the wanted columns are fetched, in any spelling, and a missing one names those that exist", async () => {
    const { columns, key, positions, rows } = await readUpstream(url(), ORDERS, { columns: ["Vendor ID", "CODE"] })
    expect(rows).toContainEqual({ "Vendor ID": "9", CODE: "a" })
    expect([columns[positions.get("CODE")], columns.length, key]).toEqual(["code", 4, undefined])
    const proxy = await newProxy(url())
    await readUpstream(proxy.url, BULK, { columns: ["id"] })
    expect(proxy.passed).toBeLessThan(1_000_000)
    expect(await failureOf(url(), ORDERS, { columns: ["code", "total"] })).toMatch(
      /^SourceUnreadable: secret:\/\/file\/url: The table lacks "total". Its columns are "line", "code", "state"/
    )
    expect(await failureOf(url(), { table: "nowhere" })).toMatch(/^SourceUnreadable.*does not exist/)
  })

  test("skipped rows are counted, and keep their numbers", async () => {
    const use = (input) => Stream.runCollect(input.rows((_, line) => line !== 3))
    const batches = [...(await readUpstream(url(), ORDERS, { use }))]
    expect(batches.flatMap(({ rows }) => rows.map(({ line }) => line))).toEqual([3])
    expect(batches.reduce((sum, { skipped }) => sum + skipped, 0)).toBe(3)
  })

  test("a slow consumer holds the server up, and a read that was left half way can be run again", async () => {
    const proxy = await newProxy(url())
    const untilStill = async () => {
      for (let before; before !== proxy.passed; await pause(200)) before = proxy.passed
      return proxy.passed
    }
    const use = (input) =>
      Effect.all([
        Stream.runHead(Stream.mapEffect(input.rows(), () => Effect.promise(untilStill))),
        Effect.map(collect(input), (rows) => rows.length)
      ])
    const [passed, count] = await readUpstream(proxy.url, BULK, { use })
    expect(passed.value).toBeLessThan(20_000_000)
    expect(count).toBe(BULK_ROWS)
  })

  test.each(["end", "reset"])("a connection that breaks (%s) at any point is a fault that may pass", async (how) => {
    const proxy = await newProxy(url())
    await readUpstream(proxy.url, ORDERS)
    const handshake = proxy.passed
    for (const bytes of [1, handshake >> 3, handshake >> 2, handshake >> 1, handshake + 3001, 1_000_003]) {
      proxy.breakAfter(bytes, how)
      expect(await failureOf(proxy.url, BULK)).toMatch(/^SourceUnavailable/)
    }
  })

  test("a server that falls silent meets the time limits", async () => {
    const proxy = await newProxy(url())
    proxy.breakAfter(100_000, "silence")
    expect(await failureOf(proxy.url, BULK, { settings: { statement_timeout_ms: 500 } })).toMatch(
      /^SourceUnavailable.*statement_timeout_ms/
    )
    const silent = Object.assign(new URL(proxy.url), { port: await listening(() => undefined) }).href
    expect(await failureOf(silent, BULK, { settings: { connect_timeout_s: 0.1 } })).toMatch(
      /^SourceUnavailable.*connect_timeout_s/
    )
  })

  test("a refused login shows nothing of the URL", async () => {
    const wrong = Object.assign(new URL(url()), { username: "intruder", password: "hunter2" })
    const failure = await failureOf(wrong.href, ORDERS)
    expect(failure).toMatch(/^SourceUnreadable.*refused the login/)
    expect(failure).not.toMatch(/intruder|hunter2|127\.0/)
  })
}

/** These need a server that evaluates SQL. */
export const evaluatesSql = (url) => {
  const codes = async (source, since) =>
    (await readUpstream(url(), source, { columns: ["code"], since })).rows.map(({ code }) => code).sort()

  test("a query and a filter may end in a semicolon or a comment, and the filter's OR stays inside it", async () => {
    const query =
      "-- open; (\nWITH o AS (SELECT * FROM orders) SELECT * FROM o WHERE state <> ';)' ORDER BY code; -- it's"
    const source = { query, scope_filter: "code = 'a' OR code = 'b' -- two", watermark_column: "vendor_id" }
    expect(await codes(source)).toEqual(["a", "a", "b"])
    expect(await codes(source, numberSince("10"))).toEqual(["a", "b"])
    expect(await codes({ ...ORDERS, scope_filter: "orders.state <> 'archived';" })).toEqual(["a", "b", "c"])
  })

  test("a mistake in the SQL is told in the server's words", async () => {
    expect(await failureOf(url(), { ...ORDERS, scope_filter: "stat = 1" })).toMatch(
      /^SourceUnreadable.*refused the Source's SQL.*stat\b/
    )
  })

  test("a text watermark is refused from the first run on, and so is a saved one of another type", async () => {
    expect(await failureOf(url(), { ...ORDERS, watermark_column: "code" })).toMatch(/^SourceUnreadable.*Cast it/)
    const since = { type: "binary", value: "\\x00" }
    expect(await failureOf(url(), { ...ORDERS, watermark_column: "line" }, { since })).toMatch(/sync --full/)
  })
}

/** For each of `[type, before, at, after, since]`: the rows at and after the watermark are read, and one without. */
export const comparesWatermarks = (url, run, cases) =>
  test.each(cases)("a watermark of type %s is compared as one", async (type, before, at, after, since) => {
    await run("DROP TABLE IF EXISTS marks", `CREATE TABLE marks (id int, mark ${type} NULL)`)
    await run(`INSERT INTO marks VALUES (1, ${before}), (2, ${at}), (3, ${after}), (4, NULL)`)
    const { rows } = await readUpstream(url(), { table: "marks", watermark_column: "mark" }, { since })
    expect(rows.map(({ id }) => id).sort()).toEqual(["2", "3", "4"])
  })

/** `running()` counts the statements in which `slow`, a condition that sleeps, is being worked out. */
export const readsOneState = (url, run, slow, running) => {
  test("two runs of the rows see one state, whatever is committed between them", async () => {
    await run("CREATE TABLE moving (id int)", "INSERT INTO moving VALUES (1)")
    const insert = Effect.promise(() => run("INSERT INTO moving VALUES (2)"))
    const use = (input) => Effect.all([collect(input), insert, collect(input)])
    const [first, , second] = await readUpstream(url(), { table: "moving" }, { use })
    expect([first.length, second.length]).toEqual([1, 1])
  })

  test("an interruption stops the statement on the server", async () => {
    const stop = new AbortController()
    const reading = failureOf(url(), { ...ORDERS, scope_filter: slow }, { signal: stop.signal })
    await vi.waitFor(async () => expect(await running()).toBe(1), 20_000)
    stop.abort()
    await reading
    await vi.waitFor(async () => expect(await running()).toBe(0), 20_000)
  })

  test("a slow statement meets its time limit", async () => {
    const settings = { statement_timeout_ms: 300 }
    expect(await failureOf(url(), { ...ORDERS, scope_filter: slow }, { settings })).toMatch(/statement_timeout_ms/)
  })
}

/** `url()` is a server with the certificate of `certificates()`, and `plainUrl()` one without TLS. Both have `orders`. */
export const checksCertificates = (url, plainUrl, certificates) => {
  const byName = () => url().replace("127.0.0.1", "localhost")
  const outcome = (base, options) => failureOf(`${base}?${options}`, ORDERS)

  test("the certificate's issuer and host are checked, unless the URL says otherwise", async () => {
    const { ca, client, otherCa } = certificates()
    expect(await outcome(url(), `sslmode=verify-full&sslrootcert=${ca}`)).toBe("no failure")
    expect(await outcome(url(), "sslmode=require")).toMatch(/^SourceUnreadable.*not trusted/)
    expect(await outcome(url(), `ssl-ca=${otherCa}`)).toMatch(/^SourceUnreadable.*not trusted/)
    expect(await outcome(byName(), `sslmode=require&sslrootcert=${ca}`)).toMatch(/^SourceUnreadable.*another host/)
    expect(await outcome(byName(), "sslmode=no-verify")).toBe("no failure")
    expect(await outcome(url(), "sslrootcert=missing.pem")).toMatch(/^SourceUnreadable.*sslrootcert is not a PEM/)
    expect(await outcome(url(), `sslcert=${ca}&sslkey=${client.key}`)).toMatch(/^SourceUnreadable.*its own key/)
  })

  test.each(["sslmode=require", "ssl=true", "sslmode=no-verify"])("%s never goes without TLS", async (options) => {
    expect(await outcome(await plainUrl(), options)).toMatch(/^SourceUnreadable.*does not offer/)
  })
}
