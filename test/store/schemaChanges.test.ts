import { describe, expect, test } from "vitest"
import { itemSchema, lines, numbered } from "../support/schemas.js"
import { useStore } from "../support/store.js"

const store = useStore()
const BASE = { code: { type: "string", id: "c" }, size: { type: "string", id: "s" }, note: { type: "string", id: "n" } }
const typed = (name, type, more) => ({ ...BASE, [name]: { ...BASE[name], type, ...more } })
const without = (name) => Object.fromEntries(Object.entries(BASE).filter(([other]) => other !== name))

const loaded = async (...rows) => {
  const project = await store.project(BASE)
  await project.sync(lines("code,size,note", ...(rows.length > 0 ? rows : ["9,012,x", "10,7,y"])))
  return project
}
const columnsOf = async (view) =>
  (
    await store.sql(
      "SELECT attname || ' ' || format_type(atttypid, atttypmod) AS c FROM pg_attribute WHERE attrelid = $1::regclass ORDER BY attnum",
      [view]
    )
  ).map(({ c }) => c)

test("applying the same schema again is no Revision", async () => {
  expect(await (await loaded()).apply(BASE)).toEqual({ steps: [], losses: [], revision: null })
})

test("a dry run plans, and changes nothing", async () => {
  const { apply, domain } = await loaded()
  expect(await apply(without("note"), { dryRun: true })).toMatchObject({
    revision: null,
    losses: [expect.stringContaining("drops 2 values")]
  })
  expect(await columnsOf(`${domain}.item`)).toEqual(["code text", "size text", "note text"])
})

test("an added Attribute fills from the same file", async () => {
  const { apply, rows, sync } = await store.project(without("size"))
  await sync(lines("code,size,note", "a,1,x"))
  await apply(BASE)
  expect(await sync()).toMatchObject({ changed: 1 })
  expect([await rows(), await rows({ at: "2" })]).toEqual([[["a", "1", "x"]], [["a", "x"]]])
})

test("renames keep values and history, even when two names are swapped", async () => {
  const { apply, blame, domain, sync } = await loaded()
  await apply(
    {
      code: BASE.code,
      note: { ...BASE.size, mapping: { column: "size" } },
      size: { ...BASE.note, mapping: { column: "note" } }
    },
    { kindName: "SparePart" }
  )
  expect(await store.sql(`SELECT note, size FROM ${domain}.spare_part WHERE code = '9'`)).toEqual([
    { note: "012", size: "x" }
  ])
  expect((await blame("9", { kind: "SparePart" })).map(({ lineage }) => lineage.revision)).toEqual([2, 2, 2])
  expect(await sync()).toMatchObject({ merge: "none" })
})

describe("retyping", () => {
  test("converts the values, keeps their origin, and leaves earlier Revisions as they were", async () => {
    const { apply, blame, domain, history, rows, sync } = await loaded()
    await sync(lines("code,size,note", "9,012,x", "10,8,y"))
    await apply(typed("size", "decimal(6,1)"))
    expect(await rows()).toEqual([
      ["10", "8.0", "y"],
      ["9", "12.0", "x"]
    ])
    expect(await rows({ at: "2" })).toEqual([
      ["10", "7", "y"],
      ["9", "012", "x"]
    ])
    expect(await store.sql(`SELECT size FROM ${domain}.item_history WHERE code = '10' ORDER BY _revision`)).toEqual([
      { size: "7.0" },
      { size: "8.0" }
    ])
    expect((await blame("9"))[1]).toMatchObject({ value: "12.0", lineage: { revision: 2 } })
    expect((await history("9")).at(-1)).toMatchObject({
      change: "migrated",
      lineage: { origin: "schema_migration", actor: "tester" }
    })
    expect(await sync()).toMatchObject({ merge: "none" })
  })

  test("needs the flag for values that do not convert", async () => {
    const { apply, rows } = await loaded()
    await expect(apply(typed("note", "integer"))).rejects.toThrow(
      /Item.note: 2 values cannot become integer. "x" is not an integer[^]*--allow-data-loss/
    )
    expect((await rows())[0]).toEqual(["10", "7", "y"])
    await apply(typed("note", "integer"), { allowDataLoss: true })
    expect([(await rows())[0], (await rows({ at: "2" }))[0]]).toEqual([
      ["10", "7", null],
      ["10", "7", "y"]
    ])
  })

  test("reads text with the parse_date that comes with the new type", async () => {
    const { apply, rows } = await loaded("a,03/04/2024,x")
    await apply(
      typed("size", "date", { mapping: { transforms: [{ name: "parse_date", args: { format: "%d/%m/%Y" } }] } })
    )
    expect(await rows()).toEqual([["a", "2024-04-03", "x"]])
  })

  test("does not run a transform over text that has been through it", async () => {
    const tiers = (type, values) => ({
      code: "string",
      tier: { type, mapping: { transforms: [{ name: "map", args: { values, default: "other" } }] } }
    })
    const mapped = await store.project(tiers("string", { G: "gold" }))
    await mapped.sync(lines("code,tier", "a,G"))
    await mapped.apply(tiers({ enum: ["gold", "silver", "other"] }, { G: "gold", S: "silver" }))
    expect(await mapped.rows()).toEqual([["a", "gold"]])

    const prices = (type) => ({
      code: "string",
      price: { type, mapping: { transforms: [{ name: "cast", args: { to: "decimal" } }] } }
    })
    const cast = await store.project(prices("string"), { source: { decimal_separator: "," } })
    await cast.sync(lines("code;price", "a;1,234"))
    await cast.apply(prices("decimal(12,3)"))
    expect(await cast.rows()).toEqual([["a", "1.234"]])
  })

  test("does not quote a value that shares its column with a sensitive one", async () => {
    const twice = (type) => ({
      code: "string",
      ssn: { type: "string", sensitivity: ["pii"] },
      copy: { type, mapping: { column: "ssn" } }
    })
    const { apply, sync } = await store.project(twice("string"))
    await sync(lines("code,ssn", "a,123-45"))
    await expect(apply(twice("integer"))).rejects.toThrow("cannot become integer. The value is not an integer")
  })

  test("goes through more rows than one batch", async () => {
    const { apply, domain, sync } = await store.project({ code: "string", name: "string" })
    await sync(numbered(7000, String))
    await apply({ code: "string", name: "integer" })
    expect(await store.sql(`SELECT sum(name)::text FROM ${domain}.item`)).toEqual([{ sum: "24496500" }])
  })

  test("a key keeps each Record's history", async () => {
    const { apply, history, rows, sync } = await loaded()
    await sync(lines("code,size,note", "9,012,x", "10,8,y"))
    await apply(typed("code", "integer"))
    expect((await rows()).map(([code]) => code)).toEqual(["9", "10"])
    expect(await sync(lines("code,size,note", "9,012,x", "10,9,y"))).toMatchObject({ added: 0, changed: 1, removed: 0 })
    expect((await history("10")).map(({ change }) => change)).toEqual(["added", "changed", "changed"])
  })

  test("a key is refused when one does not convert, or two become one", async () => {
    const asInteger = async (...rows) =>
      (await loaded(...rows)).apply(typed("code", "integer"), { allowDataLoss: true })
    await expect(asInteger("a,1,x")).rejects.toThrow("Every key has to convert")
    await expect(asInteger("7,1,x", "007,1,x")).rejects.toThrow("would have the same key")
  })

  test("closes a Proposal that was staged for the old type", async () => {
    const { apply, storedRows, sync } = await loaded()
    const { proposal } = await sync(lines("code,size,note", "new,1,x"))
    await apply(typed("size", "integer"))
    expect(await store.sql("SELECT status FROM lorebase.proposals WHERE id = $1", [proposal])).toEqual([
      { status: "closed" }
    ])
    await sync(lines("code,size,note", "9,012,x", "10,7,y"))
    expect(await storedRows()).toBe(2)
  })
})

test("dropping needs the flag, and history keeps the values", async () => {
  const { apply, applyText, domain, rows, sync } = await loaded()
  await expect(apply(without("note"))).rejects.toThrow("Dropping Item.note drops 2 values")
  await apply(without("note"), { allowDataLoss: true })
  await apply(BASE)
  expect((await rows())[0]).toEqual(["10", "7", null])
  expect(await sync(lines("code,size,note", "9,012,", "10,8,"))).toMatchObject({ changed: 1 })
  await expect(applyText(`domain: {id: ${domain}}`)).rejects.toThrow("Dropping Item drops 2 Records")
  await applyText(`domain: {id: ${domain}}`, { allowDataLoss: true })
  expect((await rows({ at: "2" }))[0]).toEqual(["10", "7", "y"])
})

test("a constraint that the Records break is refused, and so is another key", async () => {
  const { apply } = await loaded("a,1,", `b,1,${"x".repeat(3000)}`)
  await expect(apply(typed("note", "string", { indexed: true }))).rejects.toThrow("Item.note cannot be indexed")
  await expect(apply(typed("note", "string", { required: true }))).rejects.toThrow(
    "Item.note cannot be required: it has no value in 1 Record"
  )
  await expect(apply(typed("size", "string", { unique: true }))).rejects.toThrow("Item.size cannot be unique")
  await expect(apply(BASE, { key: ["code", "size"] })).rejects.toThrow("The primary key of Item cannot change")
})

test("a Source that replaces another takes over its Records", async () => {
  const { applyText, domain, sync } = await loaded()
  await applyText(itemSchema(domain, BASE).replace("feed:", "other:"))
  expect(await sync(lines("code,size,note"), { source: "other" })).toMatchObject({ merge_blocked: "mass_removal" })
  expect(await sync(lines("code,size,note", "9,012,x"), { source: "other" })).toMatchObject({
    removed: 1,
    merge: "merged"
  })
})

test("an Attribute that becomes sensitive leaves the errors of earlier runs", async () => {
  const { apply, sync } = await store.project({ code: "string", born: "date" })
  await sync(lines("code,born", "a,2001-01-01", 'b,"a ""PRIVATE"" day"'))
  await apply({ code: "string", born: { type: "date", sensitivity: ["pii"] } })
  const stored = JSON.stringify(
    await store.sql(
      "SELECT stats::text FROM lorebase.sync_runs UNION ALL SELECT error_detail FROM lorebase.dead_letters"
    )
  )
  expect(stored).toContain("The value is not a date")
  expect(stored).not.toContain("PRIVATE")
})

describe("users' own views and grants", () => {
  const builtOn = async () => {
    const project = await loaded()
    const { domain } = project
    await store.sql(`
      CREATE VIEW ${domain}.report WITH (security_barrier) AS SELECT code, size FROM ${domain}.item;
      GRANT SELECT ON ${domain}.item, ${domain}.report TO pg_monitor;
      GRANT SELECT (size) ON ${domain}.item_history TO pg_monitor`)
    return project
  }

  test("outlive an addition, a rename, a retype and a drop", async () => {
    const { apply, domain } = await builtOn()
    const renamed = { extra: "date", code: BASE.code, width: { ...BASE.size, mapping: { column: "size" } } }
    for (const next of [
      { ...renamed, note: BASE.note },
      { ...renamed, note: { ...BASE.note, type: "integer" } },
      renamed
    ]) {
      await apply(next, { key: ["code"], allowDataLoss: true })
      expect(await store.sql(`SELECT * FROM ${domain}.report WHERE code = '9'`)).toEqual([{ code: "9", size: "012" }])
      expect(
        await store.sql(`
          SELECT has_table_privilege('pg_monitor', '${domain}.item', 'SELECT') AS whole,
            has_column_privilege('pg_monitor', '${domain}.item_history', 'width', 'SELECT') AS granted,
            has_column_privilege('pg_monitor', '${domain}.item_history', 'code', 'SELECT') AS other, reloptions
          FROM pg_class WHERE oid = '${domain}.report'::regclass`)
      ).toEqual([{ whole: true, granted: true, other: false, reloptions: ["security_barrier=true"] }])
    }
  })

  test("make a change that would break them fail, with their name", async () => {
    const { apply, applyText, domain } = await builtOn()
    const allowDataLoss = true
    await expect(apply(without("size"), { allowDataLoss })).rejects.toThrow(`would break ${domain}.report`)
    await expect(apply(typed("size", "integer"))).rejects.toThrow(`would break ${domain}.report`)
    await expect(applyText(`domain: {id: ${domain}}`, { allowDataLoss })).rejects.toThrow(
      `would break ${domain}.report`
    )
    expect(await columnsOf(`${domain}.item`)).toEqual(["code text", "size text", "note text"])
  })

  test("are never replaced by a Kind of their name", async () => {
    const { apply, domain } = await builtOn()
    await expect(apply(BASE, { kindName: "Report" })).rejects.toThrow(`${domain}.report exists already`)
  })
})
