/** A fault of the file as a whole, which fails the run. The reader puts the file's name in front. */
export class CsvFault {
  constructor(
    readonly line: number | undefined,
    readonly message: string
  ) {}
}

export const ENCODING_ADVICE =
  "Save it as UTF-8, or name its encoding, such as windows-1252 or utf-16le: " +
  "in the Source's encoding, in scribe.sources.csv.encodings, or with init --encoding."

export const notUtf8 = (line: number): CsvFault => new CsvFault(line, `The file is not utf-8 text. ${ENCODING_ADVICE}`)
