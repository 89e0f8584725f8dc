import { ESLint } from "eslint"
import { expect, test } from "vitest"

const eslint = new ESLint()

const isRefused = async (file, module) => {
  const { rules } = await eslint.calculateConfigForFile(file)
  const alone = new ESLint({
    overrideConfigFile: true,
    overrideConfig: { rules: { "no-restricted-imports": rules["no-restricted-imports"] } }
  })
  const [{ errorCount }] = await alone.lintText(`import "${module}"`)
  return errorCount > 0
}

test.each([
  ["src/csv/a.ts", "../../services/Database.js", true],
  ["src/csv/a.ts", "node:fs/promises", true],
  ["src/csv/a.ts", "@effect/sql/SqlClient", true],
  ["src/csv/a.ts", "../values/types.js", false],
  ["services/A.ts", "../layers/audit/AuditLive.js", true],
  ["layers/mapper/a.ts", "../audit/AuditLive.js", true],
  ["layers/mapper/a.ts", "../../layers/audit/AuditLive.js", true],
  ["layers/mapper/a.ts", "../../programs/layers.js", true],
  ["layers/mapper/a.ts", "../../services/Audit.js", false],
  ["programs/cli/a.ts", "effect", true]
])("the linter's answer to %s importing %s: refused is %s", async (file, module, refused) => {
  expect(await isRefused(file, module)).toBe(refused)
})
