/** What may be shown of a URL that came from a secret reference. */

const WORD = /^(?:[A-Z]?[a-z]{1,15}|[A-Z]{1,5})?\d{0,8}$/
const LONGEST_NAME = 48

const isPlain = (name: string): boolean =>
  name.length <= LONGEST_NAME && name.split(/[-_.]/).every((word) => WORD.test(word))

/** The last segment of the path, if it is plainly the name of a file. Share links often end in their token. */
export const downloadName = ({ pathname }: URL): string => {
  const name = pathname.slice(pathname.lastIndexOf("/") + 1)
  return isPlain(name) && /\.(csv|tsv|txt|xlsx)(\.gz)?$/i.test(name) ? name : "download"
}

/** The last segment of an API's path that is plain words. */
export const resourceName = ({ pathname }: URL): string =>
  pathname.split("/").findLast((segment) => /[a-z]/i.test(segment) && isPlain(segment)) ?? "api"

/** A message of the HTTP client, without the URL's host and without the address that it stood for. */
export const withoutHost = (message: string, url: string): string => {
  if (!URL.canParse(url)) return message
  const host = new URL(url).hostname.replace(/[^\w-]/g, "\\$&")
  return message
    .replace(new RegExp(`(?<![\\w.])${host}(?::\\d+)?(?!\\w)`, "g"), "(hidden)")
    .replace(/\S*:\d+\b/g, "(hidden)")
}
