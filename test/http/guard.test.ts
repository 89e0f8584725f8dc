import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Stream from "effect/Stream"
import { expect, test } from "vitest"
import { HttpLive } from "../../layers/http/HttpLive.js"
import { Http } from "../../services/Http.js"
import { Resolver } from "../../services/Resolver.js"
import { isPublicAddress } from "../../src/http/addresses.js"
import { retryAfterSeconds } from "../../src/http/retries.js"
import { maskedUrl } from "../../src/http/targets.js"
import { answering, newReceiver } from "../support/receiver.js"
import { orThrow } from "../support/store.js"

const OPEN = {
  allowed_schemes: ["http"],
  allowed_hosts: ["*"],
  allow_private_targets: true,
  timeout_s: 5,
  max_bytes: 100
}

/** Names resolve to loopback, through a resolver of the test's own. */
const inSession = (rules, use, addressesOf = () => Effect.succeed(["127.0.0.1"])) =>
  Effect.flatMap(Http, ({ session }) => session({ ...OPEN, ...rules }, "test")).pipe(
    Effect.flatMap(use),
    Effect.scoped,
    Effect.provide(Layer.provide(HttpLive, Layer.succeed(Resolver, { addressesOf }))),
    Effect.either,
    Effect.runPromise,
    orThrow
  )
const download = (url, more) => (session) =>
  Effect.flatMap(session.send({ url, ...more }), ({ body }) => Stream.mkString(Stream.decodeText(body)))

test.each([
  ...["127.0.0.1", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1", "0.0.0.0", "224.0.0.1"],
  ...["255.255.255.255", "198.18.0.1", "192.0.2.1", "::1", "::", "fe80::1", "fd00::1", "ff02::1", "::ffff:127.0.0.1"],
  ...["::7f00:1", "64:ff9b::a00:1", "64:ff9b:1::808:808", "2002:7f00:1::", "2001:db8::1", "fec0::1", "nonsense"]
])("%s is not public", (address) => expect(isPublicAddress(address)).toBe(false))

test.each(["8.8.8.8", "172.32.0.1", "2606:4700::1111", "::ffff:8.8.8.8", "64:ff9b::808:808"])(
  "%s is public",
  (address) => expect(isPublicAddress(address)).toBe(true)
)

test.each(["127.0.0.1", "0x7f.1", "2130706433", "[::ffff:7f00:1]", "inside.test"])(
  "no request goes to %s unless private targets are allowed",
  async (host) => {
    const { port, requests } = await newReceiver()
    await expect(inSession({ allow_private_targets: false }, download(`http://${host}:${port}/`))).rejects.toThrow(
      "set test.allow_private_targets"
    )
    expect(requests).toEqual([])
  }
)

test("one private address among a name's is enough to refuse it", async () => {
  const both = () => Effect.succeed(["8.8.8.8", "127.0.0.1"])
  await expect(
    inSession({ allow_private_targets: false }, ({ check }) => check("http://a.test/"), both)
  ).rejects.toThrow("not a public address")
})

test.each([
  ["https://a.example.test/", "test.allowed_schemes"],
  ["http://example.test/", "test.allowed_hosts"],
  ["http://badexample.test/", "test.allowed_hosts"],
  ["http://a.example.test@other.test/", "The host other.test"],
  ["file:///secret", "not a URL"]
])("%s is refused", async (url, message) => {
  await expect(inSession({ allowed_hosts: ["*.example.test"] }, ({ check }) => check(url))).rejects.toThrow(message)
})

test("a name is looked up once, and every connection goes to what was checked", async () => {
  const { port, requests } = await newReceiver((response) => response.setHeader("connection", "close").end("hi"))
  let lookups = 0
  const get = download(`http://user:p%40ss@A.example.test:${port}/x?y=1`)
  const bodies = await inSession(
    { allowed_hosts: ["*.example.test"] },
    (session) => Effect.all([get(session), get(session)]),
    () => Effect.sync(() => (++lookups, ["127.0.0.1"]))
  )
  expect([bodies, lookups]).toEqual([["hi", "hi"], 1])
  expect(requests[1]).toMatchObject({
    url: "/x?y=1",
    headers: { host: `a.example.test:${port}`, authorization: `Basic ${btoa("user:p@ss")}` }
  })
})

test("a redirect is not followed, and Retry-After is read", async () => {
  const elsewhere = await newReceiver()
  const { url } = await newReceiver(answering(307, { location: elsewhere.url, "retry-after": "7" }))
  expect(await inSession({}, ({ send }) => send({ url }))).toMatchObject({ status: 307, retryAfter_s: 7 })
  expect(elsewhere.requests).toEqual([])
})

test.each([
  [
    "is announced as too large",
    (response) => response.writeHead(200, { "content-length": 101 }).write("x"),
    "max_bytes"
  ],
  ["grows too large", (response) => response.write("x".repeat(101)), "max_bytes"],
  ["never starts", () => undefined, "timeout_s"],
  ["never ends", (response) => response.write("x"), "timeout_s"],
  ["is cut off", (response) => response.write("x", () => response.destroy()), "failed"]
])("an answer that %s is an error without the URL's secret", async (_, answer, message) => {
  const { url } = await newReceiver(answer)
  const error = await inSession({ timeout_s: 0.5 }, download(`${url}/hunter2?token=hunter2`)).catch((error) => error)
  expect(error.message).toContain(message)
  expect(error.message).not.toContain("hunter2")
})

test("a lookup that hangs counts against the time limit", async () => {
  await expect(inSession({ timeout_s: 0.05 }, download("http://a.test/"), () => Effect.never)).rejects.toThrow(
    "timeout_s"
  )
})

test("a header cannot smuggle in another", async () => {
  const { requests, url } = await newReceiver()
  await expect(inSession({}, download(url, { headers: { a: "b\r\nc: d" } }))).rejects.toThrow("cannot be sent")
  expect(requests).toEqual([])
})

test.each([
  ["120", 120],
  ["Thu, 01 Jan 1970 00:01:00 GMT", 60],
  ["Thu Jan  1 00:01:00 1970", 60],
  ["-5", undefined],
  ["soon", undefined],
  [undefined, undefined]
])("Retry-After %s is %s seconds", (header, seconds) => expect(retryAfterSeconds(header, 0)).toBe(seconds))

test("a masked URL has no password, query or token", () => {
  expect(maskedUrl("https://u:p@chat.example/services/T1/abcdefghijklmnopqrstuvwx?key=1")).toBe(
    "https://chat.example/services/T1/…?…"
  )
})
