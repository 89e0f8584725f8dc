import * as Schema from "effect/Schema"
import { counted } from "../text/phrases.js"
import { oneOf, wholeNumber, withDefault } from "../yaml/scalars.js"

export const Role = oneOf("viewer", "editor", "maintainer", "admin")
export type Role = typeof Role.Type

export const ApprovalRules = Schema.Struct({
  required_approvals: Schema.optional(wholeNumber(0)),
  required_approvals_from_stewards: withDefault(wholeNumber(0), 0),
  required_roles: withDefault(Schema.Array(Role), [])
})
export type ApprovalRules = typeof ApprovalRules.Type

export interface Approver {
  readonly role: Role | undefined
  readonly isSteward: boolean
}

export interface UnmetRule {
  readonly rule: keyof ApprovalRules
  readonly needs: string
}

/** The operator's rules and the Domain's both apply. Where neither sets a count, one approval is needed. */
export const unmetRules = (
  operator: ApprovalRules,
  domain: ApprovalRules,
  approvers: ReadonlyArray<Approver>
): Array<UnmetRule> => {
  const counts = [operator, domain].flatMap(({ required_approvals }) => required_approvals ?? [])
  const approvals = (counts.length === 0 ? 1 : Math.max(...counts)) - approvers.length
  const stewards =
    Math.max(operator.required_approvals_from_stewards, domain.required_approvals_from_stewards) -
    approvers.filter(({ isSteward }) => isSteward).length
  const roles = [...new Set([...operator.required_roles, ...domain.required_roles])].filter(
    (role) => !approvers.some((approver) => approver.role === role)
  )
  const unmet: Array<UnmetRule | false> = [
    approvals > 0 && { rule: "required_approvals", needs: counted(approvals, "more approval") },
    stewards > 0 && {
      rule: "required_approvals_from_stewards",
      needs: `the approval of ${counted(stewards, "more steward")}`
    },
    roles.length > 0 && { rule: "required_roles", needs: `an approval from each of these roles: ${roles.join(", ")}` }
  ]
  return unmet.filter((rule) => rule !== false)
}
