import * as Either from "effect/Either"
import * as FastCheck from "effect/FastCheck"
import * as Schema from "effect/Schema"
import { afterEach, describe, expect, test, vi } from "vitest"
import { ExpressionLimits } from "../../src/expressions/limits.js"
import { planMapping } from "../../src/mapping/plan.js"
import { compileMapping } from "../../src/mapping/rows.js"
import { checkSchema } from "../../src/schema/check.js"
import { itemSchema, modelOf } from "../support/schemas.js"

const LIMITS = Schema.decodeUnknownSync(ExpressionLimits)({})

const byExpression = (expression, more) => ({ column: undefined, expression, ...more })
const planOf = (value, source) => {
  const { kinds, sources } = modelOf(itemSchema("d", { code: "string", value }, { source }))
  return planMapping(kinds[0], sources[0])
}

/** The value, or the row's error. `json` gives the JSON text of cells, as a JSON input would. */
const mapped = (value, cells = {}, { json, source, types = {} } = {}) => {
  const names = ["code", ...Object.keys(cells)]
  const map = compileMapping(planOf(value, source), {
    positionOf: (column) => names.indexOf(column),
    jsonPositions: json && new Map(Object.keys(json).map((name, index) => [name, names.length + index])),
    types: new Map(Object.entries(types).map(([name, type]) => [name, { name: type }])),
    limits: LIMITS
  })
  const { errors, rows } = map([{ line: 2, cells: ["k", ...Object.values(cells), ...Object.values(json ?? {})] }])
  return errors[0]?.message ?? rows[0].values[1]
}
const evaluated = (type, expression, cells, input) => mapped({ type, mapping: byExpression(expression) }, cells, input)

afterEach(() => vi.unstubAllEnvs())

test.each([
  ["integer", "int(price) * 2", { price: "21" }, "42"],
  ["string", 'row["Legal name"].upperAscii() + row.type', { "Legal name": "acme", type: "!" }, "ACME!"],
  ["string", "has(row.a) ? a : 'none'", { a: "" }, "none"],
  ["boolean", "'a' in row && a != null", { a: "x" }, "true"],
  ["boolean", "type(a) == string", { a: "x" }, "true"],
  ["string", "a", { a: "" }, null],
  ["string", "constructor + row.__proto__", { constructor: "a", ["__proto__"]: "b" }, "ab"],
  ["integer", "int(a) - 1", { a: "9223372036854775807" }, "9223372036854775806"],
  ["decimal(12,2)", "0.1 * 3", {}, "0.30"],
  ["decimal(12,2)", "double(a) - 100", { a: "100.10" }, "0.10"],
  ["decimal(12,2)", "round(double(a), 2)", { a: "1.005" }, "1.01"],
  ["decimal(12,2)", "round(-10.0 / 3, 2)", {}, "-3.33"],
  ["integer", "7 / 2", {}, "3"],
  ["integer", "round(1250, -2)", {}, "1300"],
  ["float", "1.0 / 3.0", {}, "0.3333333333333333"],
  ["array<integer>", "a.split(';').map(x, int(x)).filter(x, x > 1)", { a: "1;2;3" }, "[2,3]"],
  ["json", "{'n': int(a), 'list': [a, null, 1.5]}", { a: "7" }, '{"n":7,"list":["7",null,1.5]}'],
  ["timestamp", "timestamp(a) + duration('1h')", { a: "1969-12-31 22:00:00.000001" }, "1969-12-31T23:00:00.000001Z"],
  ["timestamp", "timestamp(86400)", {}, "1970-01-02T00:00:00.000000Z"],
  ["date", "timestamp(a) + duration('24h')", { a: "2024-02-28" }, "2024-02-29"],
  ["duration", "timestamp(a) - timestamp('2024-01-02')", { a: "2024-01-01 22:30" }, "-PT1H30M"],
  ["boolean", "a.matches('^(a+)+$')", { a: `${"a".repeat(5000)}!` }, "false"],
  ["string", "a.replace('.', '$&', 1)", { a: "a.b.c" }, "a$&b.c"]
])("%s from %s", (type, expression, cells, value) => expect(evaluated(type, expression, cells)).toBe(value))

test.each([
  ["integer", "int(a)", { a: "high" }, '"high" is not an integer (for value)'],
  ["float", "double(a)", { a: "abc" }, /^"abc" is not a number/],
  ["integer", "int(a) + 1", { a: "9223372036854775807" }, /does not fit 64 bits/],
  ["decimal(38,2)", "double(a)", { a: "12345678901234567890.12" }, /more digits than a double holds/],
  ["decimal(38,2)", "double(int(a))", { a: "9007199254740993" }, /more digits than a double holds/],
  ["decimal(38,2)", "1e20 + 0.01", {}, /Say how to round it/],
  ["decimal(38,2)", "round(1e20 + 0.01, 2)", {}, /more than 15 exact digits/],
  ["decimal(38,20)", "-(1.0 / 3.0)", {}, /Say how to round it/],
  ["decimal(12,2)", "0.125", {}, /more decimals than/],
  ["decimal(12,2)", "7 / 2", {}, /drops the remainder/],
  ["integer", "int(a) / -1", { a: "-9223372036854775808" }, /too large/],
  ["float", "1.0 / 0.0", {}, /divides by zero/],
  ["integer", "1 / 0", {}, /divides by zero/],
  ["integer", "int(a)", { a: "" }, /needs a, which has no value/],
  ["string", "a[0]", { a: "" }, /needs a, which has no value/],
  ["integer", "a * 2", { a: "2" }, /applies \* to \(string, int\). Convert with/],
  ["string", "type(1)", {}, /gives a type/]
])("%s from %s is a row error", (type, expression, cells, message) =>
  expect(evaluated(type, expression, cells)).toMatch(message)
)

test("sums and products of money are exact", () => {
  const cents = FastCheck.bigInt(-(10n ** 11n), 10n ** 11n)
  const money = (value) =>
    (value < 0n ? "-" : "") +
    String(value < 0n ? -value : value)
      .padStart(3, "0")
      .replace(/..$/, ".$&")
  const map = compileMapping(
    planOf({ type: "decimal(20,2)", mapping: byExpression("double(a) * int(n) - double(b)") }),
    {
      positionOf: (column) => ["code", "a", "b", "n"].indexOf(column),
      limits: LIMITS
    }
  )
  FastCheck.assert(
    FastCheck.property(cents, cents, FastCheck.bigInt(0n, 999n), (a, b, n) => {
      const { rows } = map([{ line: 2, cells: ["k", money(a), money(b), String(n)] }])
      expect(rows[0].values[1]).toBe(money(a * n - b))
    })
  )
})

test("a result goes through the transforms, and a number ignores the file's decimal separator", () => {
  const mapping = byExpression("a + 'x'", { transforms: [{ name: "upper" }] })
  expect(mapped({ type: "string", mapping }, { a: "a" })).toBe("AX")
  const source = { decimal_separator: "," }
  expect(evaluated("decimal(9,3)", "double(a) / 2", { a: "2,25" }, { source })).toBe("1.125")
  expect(evaluated("decimal(9,3)", "a", { a: "1,125" }, { source })).toBe("1.125")
})

test("declared types and JSON give typed variables", () => {
  const types = { n: "integer", on: "boolean", day: "date" }
  const cells = { n: "41", on: "true", day: "2024-03-04" }
  expect(evaluated("integer", "on ? n + day.getMonth() : 0", cells, { types })).toBe("43")
  const json = { a: '{"id": 9007199254740993, "tags": ["x"]}', b: '"123"' }
  expect(evaluated("string", "string(a.id) + a.tags[0] + b", { a: "", b: "" }, { json })).toBe("9007199254740993x123")
})

test("a JSON string stays a string in a json Attribute", () => {
  expect(planOf("json").jsonColumns).toEqual(["value"])
  expect(mapped("json", { value: "123" }, { json: { value: '"123"' } })).toBe('"123"')
  expect(evaluated("json", "value", { value: "123" }, { json: { value: '"123"' } })).toBe('"123"')
  expect(mapped("json", { value: "123" })).toBe("123")
})

test("the parts of a time do not depend on the process's zone", () => {
  vi.stubEnv("TZ", "Europe/Berlin")
  const parts = "[t.getHours(), t.getDayOfYear(), t.getHours('Asia/Tokyo')]"
  // Berlin has no half past two on this day.
  expect(evaluated("json", parts, { t: "2024-03-31T02:30:00Z" }, { types: { t: "timestamp" } })).toBe("[2,90,11]")
})

test.each([
  "int(a)",
  "double(a)",
  "bool(a)",
  "timestamp(a)",
  "duration(a)",
  "{'x': 1}[a]",
  "{a: 1, a: 2}",
  "a",
  "a.format([1, 2])",
  "timestamp(0).getHours(a)"
])("%s quotes no sensitive value", (expression) => {
  const message = mapped({ type: "integer", sensitivity: ["pii"], mapping: byExpression(expression) }, { a: "hush" })
  expect(message).toMatch(/\(for value\)$/)
  expect(message).not.toContain("hush")
})

describe("no expression runs unbounded", () => {
  const TEN = "[0,1,2,3,4,5,6,7,8,9]"
  const nested = (times, step, start) => Array.from({ length: times }).reduce(step, start)
  test.each([
    ["nested loops", nested(12, (inner) => `${TEN}.all(x, ${inner})`, "true")],
    ["loops behind ||", `${nested(12, (inner) => `${TEN}.all(x, ${inner})`, "true")} || true`],
    ["a doubling text", nested(28, (inner) => `${inner}.map(x, x + x)`, "[a]")],
    ["a doubling list", nested(28, (inner) => `${inner}.map(x, x + x)`, "[[1]]")],
    ["a list that holds itself twice", nested(28, (inner) => `${inner}.map(x, [x, x])`, "[1]")],
    ["a growing replacement", nested(10, (inner) => `${inner}.replace('a', a)`, "a")],
    ["a large pattern", "a.matches('(a?){1000}(a?){1000}b')"]
  ])("%s", (_, expression) =>
    expect(evaluated("json", expression, { a: "a".repeat(1000) })).toMatch(/costs more than 100,000.*max_cost/)
  )

  test("a large result", () => expect(evaluated("text", "a", { a: "a".repeat(1_100_000) })).toMatch(/max_result_bytes/))
})

test("the plan reads the columns that the expression and the period name", () => {
  const mapping = byExpression("[a].map(x, x + row.b + row['c d'])[0]", { valid_to: { expression: "row.left" } })
  expect(planOf({ type: "string", valid_time: true, mapping }).columns).toEqual(["code", "a", "b", "c d", "left"])
})

describe("a schema is refused, with the line", () => {
  const mistakeOf = (attributes) => {
    const text = itemSchema("d", { code: "string", ...attributes })
    const { message } = Either.getOrThrow(Either.flip(checkSchema("s.yaml", text, LIMITS)))
    return `${text.split("\n")[/^s.yaml:(\d+)/.exec(message)[1] - 1].trim().split(":")[0]}: ${message}`
  }
  test.each([
    ["1 +", /This is not CEL/],
    ["row[a]", /Name each column/],
    ["size(row)", /Name each column/],
    ["now()", /no function now/],
    ["a.matches(b)", /one quoted text/],
    ["a.matches('(?=x)')", /not RE2/],
    ["0.12345678901234567890", /A double cannot hold/],
    ["9223372036854775808", /does not fit 64 bits/],
    [`'${"a".repeat(5000)}'`, /max_length/],
    [`${"[".repeat(70)}1${"]".repeat(70)}`, /max_depth/],
    [`${"(".repeat(2000)}1${")".repeat(2000)}`, /nested too deeply/]
  ])("expression %#", (expression, message) => {
    const mistake = mistakeOf({ value: { type: "string", mapping: byExpression(expression) } })
    expect(mistake).toMatch(/^expression: /)
    expect(mistake).toMatch(message)
  })

  const derived = (derivation) => ({ type: "string", derivation, mapping: null })
  test.each([
    [{ a: derived("b"), b: derived("a") }, /^derivation: .*derived from itself/],
    [{ a: derived("cod") }, /^derivation: .*no Attribute cod/],
    [{ code: derived("'x'") }, /^derivation: .*key cannot be derived/],
    [{ a: derived("b"), b: { type: "string", vault: true } }, /^derivation: .*b is a vault Attribute/],
    [{ a: { type: "string", derivation: "code" } }, /no Source can map it/],
    [{ a: { type: "string", vault: true, unique: true } }, /^vault: .*cannot be unique/],
    [{ code: { type: "string", vault: true } }, /^vault: .*cannot be part of the key/],
    [{ a: { type: "string", vault: true, mapping: { column: "code" } } }, /stored in clear/],
    [{ a: { type: "string", mapping: { valid_to: { column: "b" } } } }, /Set valid_time: true on a/],
    [{ a: { type: "string", mapping: { expression: "b" } } }, /either column or expression/]
  ])("%j", (attributes, message) => expect(mistakeOf(attributes)).toMatch(message))
})
