/** What every reader has to do with the same awkward values. */
import { expect, test } from "vitest"
import { newCli } from "./cli.js"
import { itemSchema } from "./schemas.js"

export const COLUMNS = {
  id: "integer",
  big: "integer",
  amount: "decimal(38,10)",
  ratio: "float",
  flag: "boolean",
  day: "date",
  moment: "timestamp",
  wall: "timestamp",
  words: "string",
  bytes: "string"
}

const row = (id, values) => ({ ...Object.fromEntries(Object.keys(COLUMNS).map((name) => [name, null])), id, ...values })

/** Each value is text or null. `moment` has a zone and `wall` has none; `bytes` is binary where the format has that. */
export const AWKWARD = [
  row("1", {
    big: "9223372036854775807",
    amount: "9999999999999999999999999999.9999999999",
    ratio: "0.1",
    flag: "true"
  }),
  row("2", { big: "-9223372036854775808", amount: "-0.0000000001", ratio: "1.7976931348623157e+308", flag: "false" }),
  // Clocks in Berlin skip the first of these readings and repeat the second, and those in New York the next two.
  row("3", { moment: "2024-03-31T01:30:00.000001Z", wall: "2024-03-31T02:30:00.000001", day: "2024-03-31" }),
  row("4", { moment: "2024-10-27T00:30:00.999999Z", wall: "2024-10-27T02:30:00.999999", day: "2024-10-27" }),
  row("5", { moment: "2024-03-10T07:30:00.000000Z", wall: "2024-03-10T02:30:00.000000" }),
  row("6", { moment: "2024-11-03T06:30:00.000000Z", wall: "2024-11-03T01:30:00.000000" }),
  row("7", { wall: "1969-12-31T23:59:59.999999", day: "1901-02-28", big: "9007199254740993", amount: "1.0000000000" }),
  row("8", { words: "" }),
  row("9", { words: 'a "👩‍👩‍👧",\tb\\N\nnull', bytes: "\\x00ff10" }),
  row("10", { words: "nul\0inside" })
]

const expected = (rows) =>
  rows.map(({ wall, words, ...rest }) => ({ ...rest, wall: wall && `${wall}Z`, words: words || null }))

/**
 * `offer(cli, rows)` puts the rows where a Source can read them, and gives `{ source, environment, cut }`: the Source's
 * own keys, the variables that allow it, and a function after which reading breaks off half way. `holds` says whether
 * the format can hold a value of a column at all; one that it cannot is left absent.
 */
export const conforms = (offer, holds = () => true) => {
  const prepared = async (rows, zone) => {
    const cli = await newCli(process.env.SCRIBE_TEST_DSN ? "server" : "embedded")
    const { cut, environment, source } = await offer(cli, rows)
    cli.write("schema.yaml", itemSchema("d", COLUMNS, { source: { path: undefined, ...source } }))
    await cli.ok("schema", "apply", "schema.yaml")
    const sync = async (...words) => {
      const { stderr, stdout } = await cli.start(["sync", "d", "feed", "--json", ...words], {
        ...environment,
        TZ: zone
      }).result
      return { ...JSON.parse(stdout), stderr }
    }
    // Numbers are quoted before parsing, which would round them.
    const records = async () =>
      (await cli.ok("records", "list", "d", "Item", "--format", "jsonl"))
        .split("\n")
        .filter(Boolean)
        .map((line) => JSON.parse(line.replace(/("(?:id|big|ratio|flag)":)([^n,][^,]*)/g, '$1"$2"')))
    return { cut, records, sync }
  }

  test.each(["Europe/Berlin", "America/New_York"])(
    "awkward values arrive exactly, in a process in %s",
    async (zone) => {
      const rows = AWKWARD.map((values) =>
        Object.fromEntries(
          Object.entries(values).map(([name, value]) => [name, value !== null && holds(name, value) ? value : null])
        )
      )
      const storable = rows.filter(({ words }) => !words?.includes("\0"))
      const { records, sync } = await prepared(rows, zone)
      const report = await sync()
      expect(report).toMatchObject({ status: "succeeded", rows_read: rows.length, added: storable.length })
      expect(report.row_errors).toMatchObject(
        storable.length === rows.length ? [] : [{ column: "words", message: expect.stringContaining("NUL") }]
      )
      expect(await records()).toEqual(expected(storable))
      expect(await sync("--full")).toMatchObject({ status: "succeeded", added: 0, changed: 0, removed: 0 })
    }
  )

  test("an input that breaks off half way fails the run, and changes nothing", async () => {
    const rows = Array.from({ length: 12_000 }, (_, index) =>
      row(String(index + 1), { words: `row ${index} `.repeat(9).trim() })
    )
    const { cut, records, sync } = await prepared(rows, "UTC")
    expect(await sync()).toMatchObject({ added: rows.length })
    await cut()
    expect(await sync()).toMatchObject({
      status: "failed",
      proposal: null,
      error: expect.not.stringContaining("unexpected fault")
    })
    expect(await records()).toHaveLength(rows.length)
  })
}
