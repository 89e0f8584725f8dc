// Loaded into each timed command, to report its peak resident memory in KiB on descriptor 3.
// Not by getrusage, whose figure starts at the size of the process that forked this one.
if (process.getBuiltinModule("node:worker_threads").isMainThread) {
  const { readFileSync, writeSync } = process.getBuiltinModule("node:fs")
  process.on("exit", () => writeSync(3, /VmHWM:\s*(\d+)/.exec(readFileSync("/proc/self/status", "utf8"))[1]))
}
