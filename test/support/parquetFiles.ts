import { basename, dirname } from "node:path"
import { readFolder } from "./reading.js"

export const PARQUET_ROOTS = { LOREBASE__SCRIBE__SOURCES__PARQUET__ALLOWED_ROOTS: "." }

export const readParquet = (path, { environment, source, ...request } = {}) =>
  readFolder(dirname(path), {
    source: { type: "parquet", path: basename(path), ...source },
    environment: { ...PARQUET_ROOTS, ...environment },
    ...request
  })

/** The cells of each column, by its name. */
export const byColumn = ({ rows }) =>
  Object.fromEntries(Object.keys(rows[0]).map((name) => [name, rows.map((row) => row[name])]))
