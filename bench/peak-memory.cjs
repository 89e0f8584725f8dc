// Loaded into each timed command, to report its peak resident memory in KiB on descriptor 3.
if (process.getBuiltinModule("node:worker_threads").isMainThread) {
  process.on("exit", () => process.getBuiltinModule("node:fs").writeSync(3, String(process.resourceUsage().maxRSS)))
}
