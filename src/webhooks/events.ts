export const EVENT_TYPES = [
  "revision.landed",
  "proposal.opened",
  "proposal.blocked",
  "proposal.merged",
  "run.failed",
  "source.overdue",
  "candidate.raised"
] as const
export type EventType = (typeof EVENT_TYPES)[number]

export interface Event {
  readonly id: number
  readonly type: EventType
  readonly timestamp: string
  readonly data: object
}
