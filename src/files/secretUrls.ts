/** What may be shown of a URL that came from a secret reference. */

const WORD = /^(?:[A-Z]?[a-z]{1,15}|[A-Z]{1,5})?\d{0,8}$/
const LONGEST_NAME = 48

/** The last segment of the path, if it is plainly the name of a file. Share links often end in their token. */
export const downloadName = ({ pathname }: URL): string => {
  const name = pathname.slice(pathname.lastIndexOf("/") + 1)
  const isHarmless =
    name.length <= LONGEST_NAME &&
    /\.(csv|tsv|txt|xlsx)(\.gz)?$/i.test(name) &&
    name.split(/[-_.]/).every((word) => WORD.test(word))
  return isHarmless ? name : "download"
}

/** A message of the HTTP client, without the URL's host and without the address that it stood for. */
export const withoutHost = (message: string, url: string): string => {
  if (!URL.canParse(url)) return message
  const host = new URL(url).hostname.replace(/[^\w-]/g, "\\$&")
  return message
    .replace(new RegExp(`(?<![\\w.])${host}(?::\\d+)?(?!\\w)`, "g"), "(hidden)")
    .replace(/\S*:\d+\b/g, "(hidden)")
}
