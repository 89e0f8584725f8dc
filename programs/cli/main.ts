#!/usr/bin/env node
import { probe } from "./probe.js"

// A probe runs every few seconds, so it does not load the rest of the program.
if (!probe(process.argv.slice(2))) await import("./run.js")
