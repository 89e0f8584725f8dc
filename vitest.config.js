import { defineConfig } from "vitest/config"

const ON_EACH_ENGINE = ["test/{store,cli}/**/*.test.ts"]
const engines = process.env.SCRIBE_TEST_DSN ? ["embedded", "server"] : ["embedded"]

export default defineConfig({
  test: {
    globalSetup: "test/support/template.ts",
    maxWorkers: 2,
    projects: [
      { name: "once", include: ["test/**/*.test.ts"], exclude: ON_EACH_ENGINE },
      ...engines.map((engine) => ({ name: engine, include: ON_EACH_ENGINE, provide: { engine } }))
    ].map((test) => ({
      test: { ...test, setupFiles: "test/support/seed.ts", testTimeout: 180_000, hookTimeout: 60_000 }
    }))
  }
})
