/** The rules of corrections, on Maps and whole copies. It shares no code with the product. */
const FIELDS = ["x", "y"]

export class PlainModel {
  /** Key → field → { value, by }, where `by` is "feed 3", "editor" and the like. */
  main = new Map()
  written = { feed: new Map(), rival: new Map() }
  /** For each Source: the rows that wait, the run that read them, and the decisions so far. */
  waiting = { feed: undefined, rival: undefined }
  /** `main` after each Revision. The first is the schema's. */
  snapshots = [new Map()]
  landings = []

  constructor(policies) {
    this.policies = policies
  }

  commit(run) {
    const before = this.snapshots.at(-1)
    this.snapshots.push(structuredClone(this.main))
    if (run !== undefined) this.landings.push({ run, before, after: this.snapshots.at(-1) })
  }

  commitIfChanged() {
    const text = (records) =>
      JSON.stringify([...records].sort().map(([key, record]) => [key, record.key, record.x, record.y]))
    if (text(this.main) !== text(this.snapshots.at(-1))) this.commit()
  }

  set(key, field, value) {
    const record = this.main.get(key) ?? { key: { value: key, by: "editor" } }
    if ((record[field]?.value ?? null) !== value) record[field] = { value, by: "editor" }
    this.main.set(key, record)
    this.commitIfChanged()
  }

  delete(key) {
    this.main.delete(key)
    this.commitIfChanged()
  }

  /** What one waiting row would do now. */
  weigh(source, key, fresh) {
    const { decisions, run } = this.waiting[source]
    const other = source === "feed" ? "rival" : "feed"
    const [last, current, by] = [this.written[source].get(key), this.main.get(key), `${source} ${run}`]
    const conflicts = []
    const ask = (type, field, ours, theirs) => {
      const conflict = { id: `${key} ${field}`, type, sides: JSON.stringify([ours, theirs]) }
      conflicts.push({
        ...conflict,
        choice: decisions.find(({ id, sides }) => id === conflict.id && sides === conflict.sides)?.choice
      })
      return conflicts.at(-1).choice
    }
    const valuesOf = (record) => FIELDS.map((field) => record[field]?.value ?? null)

    let record = current && { ...current }
    if (fresh === undefined) {
      if (current && !this.written[other].has(key)) {
        const isEdited = Object.values(current).some((cell) => !/^(feed|rival) /.test(cell.by))
        if (!isEdited || ask("DV2", "record", valuesOf(current), null) === "theirs") record = undefined
      }
    } else if (current === undefined) {
      const wasDeleted = last !== undefined || this.written[other].has(key)
      if (!wasDeleted || ask("DV2", "record", null, fresh) === "theirs") {
        record = { key: { value: key, by } }
        for (const field of FIELDS) if (fresh[field] !== null) record[field] = { value: fresh[field], by }
      }
    } else {
      for (const field of FIELDS) {
        const [value, cell] = [fresh[field], current[field]]
        if (value === (cell?.value ?? null) || (last && value === last[field])) continue
        const isOwn = cell === undefined || cell.by.startsWith(source)
        const choice = isOwn
          ? "theirs"
          : !last && value === null
            ? "ours"
            : ask(last ? "DV1" : "DV3", field, cell.value, value)
        if (choice === "theirs") record[field] = { value, by }
        else if (choice?.value) record[field] = { value: choice.value, by: "resolver" }
      }
    }
    return { key, fresh, record, conflicts, isOpen: conflicts.some(({ choice }) => !choice) }
  }

  /** Also forgets the decisions whose values no longer hold. */
  weighAll(source) {
    const rows = [...this.waiting[source].rows].map(([key, fresh]) => this.weigh(source, key, fresh))
    this.waiting[source].decisions = rows.flatMap(({ conflicts }) => conflicts).filter(({ choice }) => choice)
    return rows
  }

  openConflicts(source) {
    return this.weighAll(source)
      .flatMap(({ conflicts }) => conflicts)
      .filter(({ choice }) => !choice)
  }

  land(source, rows) {
    const proposal = this.waiting[source]
    for (const { fresh, key, record } of rows) {
      for (const [target, content] of [
        [this.main, record],
        [this.written[source], fresh]
      ]) {
        if (content) target.set(key, content)
        else target.delete(key)
      }
      proposal.rows.delete(key)
      proposal.decisions = proposal.decisions.filter(({ id }) => !id.startsWith(`${key} `))
    }
    this.commit(proposal.run)
    if (proposal.rows.size === 0) this.waiting[source] = undefined
  }

  sync(source, file, run) {
    const last = this.written[source]
    const keys = [...new Set([...file.keys(), ...last.keys()])].filter(
      (key) => JSON.stringify(file.get(key)) !== JSON.stringify(last.get(key))
    )
    const decisions = this.waiting[source]?.decisions ?? []
    this.waiting[source] =
      keys.length === 0 ? undefined : { rows: new Map(keys.map((key) => [key, file.get(key)])), run, decisions }
    if (keys.length === 0) return "none"
    const isAll = (holds) => last.size > 0 && [...last].every(([key, row]) => holds(row, file.get(key)))
    const isHeld =
      isAll((_, fresh) => !fresh) ||
      FIELDS.some((field) => isAll((row, fresh) => row[field] !== null && fresh?.[field] === null))
    const rows = this.weighAll(source)
    const clean = rows.filter(({ isOpen }) => !isOpen)
    const policy = this.policies[source]
    if (
      isHeld ||
      policy === "proposal" ||
      clean.length === 0 ||
      (policy === "auto_when_clean" && clean.length < rows.length)
    ) {
      return "open"
    }
    this.land(source, clean)
    return clean.length < rows.length ? "partial" : "merged"
  }

  resolve(source, conflict, choice) {
    this.waiting[source].decisions.push({ ...conflict, choice })
  }

  merge(source) {
    if (this.openConflicts(source).length > 0) return false
    this.land(source, this.weighAll(source))
    return true
  }

  revert(run) {
    for (const { after, before } of this.landings.filter((landing) => landing.run === run)) {
      for (const key of new Set([...before.keys(), ...after.keys()])) {
        const [was, became, current] = [before.get(key), after.get(key), this.main.get(key)]
        const isUntouched = (field) =>
          current[field] === undefined || JSON.stringify(current[field]) === JSON.stringify(became[field])
        const restore = (record, field) => (was[field] ? (record[field] = { ...was[field] }) : delete record[field])
        if (!became) {
          if (!current) {
            this.main.set(
              key,
              Object.fromEntries(Object.entries(structuredClone(was)).filter(([, { value }]) => value !== null))
            )
          }
        } else if (current && !was) {
          if (Object.keys(current).every(isUntouched)) this.main.delete(key)
        } else if (current) {
          for (const field of FIELDS) {
            const old = was[field]?.value ?? null
            if (
              old !== (became[field]?.value ?? null) &&
              old !== (current[field]?.value ?? null) &&
              isUntouched(field)
            ) {
              restore(current, field)
            }
          }
        }
      }
    }
    this.commitIfChanged()
  }
}
