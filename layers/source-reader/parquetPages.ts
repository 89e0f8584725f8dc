/** hyparquet's own readers hold a whole row group. Its page decoder is driven from here, a page for each leaf at a time. */
import * as Either from "effect/Either"
import type { ColumnMetaData, PageHeader } from "hyparquet"
import { compressors } from "hyparquet-compressors"
import { parquetHeader, readPage } from "hyparquet/src/column.js"
import { convert, DEFAULT_PARSERS } from "hyparquet/src/convert.js"
import { getMaxDefinitionLevel, isFlatColumn } from "hyparquet/src/schema.js"
import { crc32 } from "node:zlib"
import { FileFault } from "../../src/files/FileFault.js"
import type { Leaf, LeafRows } from "../../src/parquet/fields.js"
import { grouped } from "../../src/text/phrases.js"
import { bytesAt } from "./fileContent.js"
import type { GuardedFile } from "./guardedFile.js"

export const MAX_PAGE_BYTES = 256 * 1024 * 1024
const MAX_PAGE_VALUES = 20_000_000
/** A header's length is known only once it is parsed. Statistics of long texts make a few of them long. */
const HEADER_BYTES = [1024, 64 * 1024, 16 * 1024 * 1024]

/** INT96 is the one type that is converted without an annotation. */
const parsers = { ...DEFAULT_PARSERS, timestampFromNanoseconds: (nanoseconds: bigint) => nanoseconds }

interface Page {
  /** Physical values, or the texts of a dictionary. A flat leaf has its nulls among them. */
  readonly values: ArrayLike<unknown>
  readonly definitions: ArrayLike<number>
  readonly repetitions: ArrayLike<number>
  readonly length: number
}

const readerOf = ({ buffer, byteOffset, length }: Buffer) => ({
  view: new DataView(buffer, byteOffset, length),
  offset: 0
})

/** hyparquet takes a header on trust, and never returns from a page whose header lacks one of these. */
const hasSizes = (header: PageHeader): boolean => {
  const { data_page_header: v1, data_page_header_v2: v2, dictionary_page_header: dictionary } = header
  const levels =
    v2 === undefined ? [] : [v2.num_nulls, v2.definition_levels_byte_length, v2.repetition_levels_byte_length]
  return [
    header.compressed_page_size,
    header.uncompressed_page_size,
    (v1 ?? v2 ?? dictionary)?.num_values,
    ...levels
  ].every((size) => Number.isInteger(size) && size! >= 0)
}

const headerAt = async (file: GuardedFile, position: number): Promise<readonly [PageHeader, number]> => {
  for (const length of HEADER_BYTES) {
    const reader = readerOf(await bytesAt(file, position, length))
    const header = Either.try(() => parquetHeader(reader))
    if (Either.isRight(header) && hasSizes(header.right)) return [header.right, reader.offset]
  }
  throw new Error("a page has no header")
}

async function* pagesOf(file: GuardedFile, chunk: ColumnMetaData, { path, text }: Leaf): AsyncGenerator<Page, void> {
  const { name, type_length } = path.at(-1)!.element
  const { codec, data_page_offset, dictionary_page_offset, path_in_schema, total_compressed_size, type } = chunk
  // Without its annotations, a column's values come as they are stored.
  const element = { name, type, type_length }
  const schemaPath = path.map((node) => ({ ...node, element: { ...node.element, logical_type: undefined } }))
  const decoder = { pathInSchema: path_in_schema, type, element, schemaPath, codec, parsers, compressors, utf8: false }
  let dictionary: Array<string> | undefined
  let position = Number(dictionary_page_offset || data_page_offset)
  for (const end = position + Number(total_compressed_size); position < end;) {
    const [header, headerBytes] = await headerAt(file, position)
    const { compressed_page_size: size, crc, uncompressed_page_size } = header
    const length = (header.data_page_header ?? header.data_page_header_v2 ?? header.dictionary_page_header)?.num_values
    if (Math.max(size, uncompressed_page_size) > MAX_PAGE_BYTES || length! > MAX_PAGE_VALUES) {
      const limits = `${grouped(MAX_PAGE_BYTES)} bytes or ${grouped(MAX_PAGE_VALUES)} values`
      throw new FileFault(`A page has more than ${limits}. Write the file with smaller pages or row groups.`)
    }
    const bytes = await bytesAt(file, position + headerBytes, size)
    if (bytes.length < size || (crc !== undefined && crc32(bytes) !== crc >>> 0)) {
      throw new Error("a page fails its check")
    }
    position += headerBytes + size
    const page = readPage(readerOf(bytes), header, decoder, dictionary, 0)
    if (header.type === "DICTIONARY_PAGE") {
      dictionary = Array.from(convert(page.data!, decoder) as ArrayLike<unknown>, (value) => text(value as never))
    } else {
      yield {
        values: page.data!,
        definitions: page.definitionLevels ?? [],
        repetitions: page.repetitionLevels ?? [],
        length: length!
      }
    }
  }
}

/** Gives the next rows of one leaf in one row group. Values become text only then, so that the text dies young. */
export const leafReader = (
  file: GuardedFile,
  chunk: ColumnMetaData,
  leaf: Leaf
): ((rows: number) => Promise<LeafRows>) => {
  const pages = pagesOf(file, chunk, leaf)
  const [isFlat, defined] = [isFlatColumn(leaf.path), getMaxDefinitionLevel(leaf.path)]
  const textOf = (value: unknown): string => {
    if (value === undefined) throw new Error("a page lacks values")
    return typeof value === "string" ? value : value === null ? "" : leaf.text(value as never)
  }
  let page: Page = { values: [], definitions: [], repetitions: [], length: 0 }
  let [entry, value] = [0, 0]

  /** Moves entries of the page to `into`, up to the start of the row after those wanted. Gives how many are still wanted. */
  const take = (into: LeafRows, wanted: number): number => {
    const { definitions, length, repetitions, values } = page
    if (isFlat) for (; entry < length && wanted > 0; wanted--) into.values.push(textOf(values[entry++]))
    for (; !isFlat && entry < length; entry++) {
      const [definition, repetition] = [definitions[entry] ?? 0, repetitions[entry] ?? 0]
      if (repetition === 0 && wanted === 0) break
      if (repetition === 0) wanted--
      into.definitions.push(definition)
      into.repetitions.push(repetition)
      if (definition === defined) into.values.push(textOf(values[value++]))
    }
    return wanted
  }

  return async (rows) => {
    const taken: LeafRows = { values: [], definitions: [], repetitions: [] }
    let wanted = take(taken, rows)
    // A row of a list may go on in the next page.
    while (entry === page.length && (wanted > 0 || !isFlat)) {
      const next = await pages.next()
      if (next.done) break
      ;[page, entry, value] = [next.value, 0, 0]
      wanted = take(taken, wanted)
    }
    if (wanted > 0) throw new Error("a column ends before its row group")
    return taken
  }
}
