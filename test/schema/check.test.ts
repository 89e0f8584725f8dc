import * as Either from "effect/Either"
import { expect, test } from "vitest"
import { checkSchema } from "../../src/schema/check.js"
import { documentJson } from "../../src/schema/documentJson.js"
import { planSteps } from "../../src/schema/plan.js"
import { itemSchema, modelOf } from "../support/schemas.js"

const VALID = `domain: {id: depot}
settings: {}
kinds:
  Part:
    primary_key: [code]
    title_attribute: name
    attributes:
      code: {type: string, pattern: 'P-\\d+', cues: [part]}
      name: {type: string, required: true, indexed: true, authority: erp.parts}
      grade: {type: {enum: [007, NO]}, valid_time: true}
      price: {type: "decimal(12,2)", sensitivity: [confidential]}
      spare: {type: ref(Part), unique: true}
      tags: {type: array<string>}
relations:
  replaces: {from_kind: Part, to_kind: Part, cardinality: many_to_one}
sources:
  erp.parts:
    type: csv
    connection: secret://env/PARTS
    target_kind: Part
    key_mapping: [code]
    attribute_mapping:
      name: {column: name, transforms: [{name: trim}]}
    sync_mode: snapshot
    local_edits: review
    target_branch_policy: {branch_template: 'source/{source}', merge_policy: auto_when_clean}
`
const documentOf = (text) => Either.getOrThrowWith(checkSchema("s.yaml", text), (error) => error).document

test("scalars stay as they were typed", () => {
  expect(documentOf(VALID).kinds.Part.attributes.grade.type.values).toEqual(["007", "NO"])
})

test("the JSON form of a schema is the same schema", () => {
  expect(documentOf(JSON.stringify(documentJson(documentOf(VALID))))).toEqual(documentOf(VALID))
})

test.each([
  [
    "required: true",
    "requird: true",
    /^s.yaml:9:28: kinds.Part.attributes.name.requird: There is no key "requird" here. Did you mean required\?$/
  ],
  ["required: true", "required: sure", /^s.yaml:9:\d+: .*Expected true or false, but found "sure"/],
  ["array<string>", "list", /^s.yaml:13:\d+: .*Expected a type/],
  ['"decimal(12,2)"', "decimal(12,2)", /s.yaml:11:\d+: .*in quotes/],
  ['"decimal(12,2)"', '"decimal(2,3)"', /^s.yaml:11:/],
  ["{enum: [007, NO]}", "{enum: []}", /^s.yaml:10:/],
  ["{enum: [007, NO]}", "{enum: [null]}", /^s.yaml:10:.*"null" in quotes/],
  ["ref(Part)", "ref(Prat)", /^s.yaml:12:.*There is no Kind Prat/],
  ["code: {type: string,", "code: {type: ref(Part),", /s.yaml:8:.*refers back to itself/],
  ["code: {type: string,", "code: {type: float,", /^s.yaml:8:.*A key cannot be of type float/],
  ["'P-\\d+'", "'P-('", /^s.yaml:8:.*regular expression/],
  ["primary_key: [code]", "primary_key: [cod]", /^s.yaml:5:.*Did you mean code\?/],
  ["primary_key: [code]", "primary_key: code", /^s.yaml:5:.*Expected a list, but found text/],
  ["    primary_key: [code]\n", "", /^s.yaml:4:.*primary_key: This key is required/],
  ["tags:", "Name:", /^s.yaml:13:.*SQL name name is taken/],
  ["tags:", "_tags:", /^s.yaml:13:.*starts with a letter/],
  ["tags:", `${"t".repeat(64)}:`, /longer than 63 bytes/],
  ["tags:", "name:", /^s.yaml:13:.*not valid YAML/],
  ["id: depot", "id: lorebase", /^s.yaml:1:/],
  ["replaces:", "part_history:", /^s.yaml:15:.*taken by kinds.Part/],
  ["valid_time: true", "derivation: 1 +", /^s.yaml:10:.*This is not CEL/],
  ["{name: trim}", "{name: trimm}", /^s.yaml:23:.*Did you mean trim\?$/],
  ["{name: trim}", "{name: parse_date, args: {format: '%Q'}}", /^s.yaml:23:.*%Q is not a directive/],
  ["{name: trim}", "{name: cast, args: {too: date}}", /s.yaml:23:.*no key "too"/],
  ["      name: {column", "      title: {column", /s.yaml:22:.*name is required, so the Source has to map it/],
  ["target_kind: Part", "target_kind: constructor", /^s.yaml:20:.*There is no Kind constructor/],
  ["key_mapping: [code]", "key_mapping: [a, b]", /^s.yaml:21:.*one column for each part/],
  ["sync_mode: snapshot", "time_zone: Mars/Olympus", /^s.yaml:24:.*time zone/],
  ["sync_mode: snapshot", "encoding: klingon", /^s.yaml:24:.*an encoding/],
  ["sync_mode: snapshot", "path: parts.csv", /^s.yaml:17:.*either path or connection/],
  [
    "secret://env/PARTS",
    "postgres://u:hunter2@h/d",
    /^s.yaml:19:\d+: sources.erp.parts.connection: Expected a reference: secret:\/\/env\/NAME or secret:\/\/file\/PATH.$/
  ]
])("%j as %j is reported with its line", (right, wrong, message) => {
  expect(() => documentOf(VALID.replace(right, wrong))).toThrow(message)
})

test("aliases that multiply are refused", () => {
  const levels = Array.from({ length: 30 }, (_, level) => `l${level + 1}: &l${level + 1} [*l${level}, *l${level}]`)
  expect(() => documentOf(["l0: &l0 x", ...levels].join("\n"))).toThrow(/not valid YAML/)
})

test.each([
  [{ a: { type: "string", id: "1" } }, { b: { type: "string", id: "1" } }, ["rename b"]],
  [{ a: "string" }, { b: "string" }, ["add b", "drop a"]],
  [{ a: "string" }, { a: { type: "string", id: "1" } }, ["change a"]],
  [{ a: { type: "string", id: "1" } }, { a: { type: "string", id: "2" } }, ["add a", "drop a"]],
  [{ a: { type: "string", id: "1" } }, { a: "string", b: { type: "string", id: "1" } }, ["add a", "rename b"]],
  [{ a: "string" }, { a: "integer" }, ["retype a"]]
])("from %j to %j is %j", (before, after, expected) => {
  const previous = modelOf(itemSchema("d", { code: "string", ...before }))
  const steps = planSteps(previous, modelOf(itemSchema("d", { code: "string", ...after }), previous))
  const onAttributes = steps.filter(({ subject }) => subject.startsWith("Attribute"))
  expect(onAttributes.map(({ action, subject }) => `${action} ${subject.split(".")[1]}`)).toEqual(expected)
})
