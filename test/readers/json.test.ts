import { describe } from "vitest"
import { conforms } from "../support/conformance.js"
import { httpSettings, JSON_FILES } from "../support/jsonReading.js"
import { newReceiver } from "../support/receiver.js"

const BARE = ["id", "big", "amount", "ratio", "flag"]

const recordOf = (row) =>
  `{${Object.entries(row).map(([name, value]) => `"${name}":${BARE.includes(name) ? value : JSON.stringify(value)}`)}}`

describe.each([
  ["json", (records) => `[\n${records.join(",\n")}\n]`],
  ["jsonl", (records) => `${records.join("\n")}\n`]
])("%s", (type, textOf) =>
  conforms(({ write }, rows) => {
    const text = textOf(rows.map(recordOf))
    write("items", text)
    return {
      source: { type, path: "items" },
      environment: { [`${JSON_FILES}ALLOWED_ROOTS`]: "." },
      cut: () => write("items", text.slice(0, text.indexOf("row 6000")))
    }
  })
)

describe("http_json", () =>
  conforms(async (_, rows) => {
    const page_size = Math.ceil(rows.length / 4)
    let isCut = false
    const { url } = await newReceiver((response, request) => {
      const offset = Number(request.url.split("offset=")[1])
      const text = `[${rows.slice(offset, offset + page_size).map(recordOf)}]`
      if (isCut && offset > page_size) response.write(text.slice(0, 1000), () => response.destroy())
      else response.end(text)
    })
    return {
      source: {
        type: "http_json",
        connection: "secret://env/API",
        http: { pagination: { type: "offset", page_size } }
      },
      environment: {
        API: `${url}/items`,
        LOREBASE__SCRIBE__SOURCES__ALLOWED_CONNECTIONS: "secret://env/API",
        ...httpSettings()
      },
      cut: () => (isCut = true)
    }
  }))
