/** Where a read starts: at or after this value of the watermark column. Rows with none there are read too. */
export type Since =
  /** `value` is a decimal numeral, and for `binary` it is `\x` and hexadecimal digits. */
  | { readonly type: "number" | "binary"; readonly value: string }
  /** `value` is such as `2024-03-04T10:00:00.000000Z`. `local` has no Z, and is for a column without a zone. */
  | { readonly type: "timestamp"; readonly value: string; readonly local: string }
