import type * as Effect from "effect/Effect"
import type { Edited } from "../../../services/Corrections.js"
import { counted, grouped } from "../../../src/text/phrases.js"
import { printJson } from "../json.js"
import { print } from "../output.js"

export const describeCounts = ({ added, changed, removed }: Omit<Edited, "revision">): string =>
  `${grouped(added)} added, ${grouped(changed)} changed, ${grouped(removed)} removed`

export const printEdited = (
  edited: Edited & { readonly kept?: number },
  { dryRun = false, json }: { readonly json: boolean; readonly dryRun?: boolean }
): Effect.Effect<void> => {
  if (json) return printJson({ ...edited, dry_run: dryRun })
  const outcome = dryRun
    ? `Dry run: ${describeCounts(edited)}.`
    : edited.revision === null
      ? "Nothing changed."
      : `Revision ${edited.revision}: ${describeCounts(edited)}.`
  return print([outcome, ...(edited.kept ? [`Later changes stay in ${counted(edited.kept, "Record")}.`] : [])])
}
