import type { CelEnv, CelValue } from "@bufbuild/cel"
import { grouped } from "../text/phrases.js"
import { Fault, Unfit } from "./Fault.js"
import { patternOf } from "./functions.js"
import { cel } from "./library.js"
import { STEP } from "./syntax.js"

const CHARACTERS_A_UNIT = 16
/** Joining lists copies references, which is much cheaper than a call. */
const ELEMENTS_A_UNIT = 32
/** Their time, or the size of their result, can be the product of their arguments' sizes. */
const MULTIPLYING = /^(contains|indexOf|lastIndexOf|split|replace|join)$/
/** These go through Intl or Temporal. */
const SLOW = /^(get[A-Z]\w+|timestamp)$/
const SLOW_CALL = 20

/** Charges each call, before it is made, for the size of what it is given. So work and memory both have a bound. */
export class Meter {
  private left = 0
  private readonly exhausted: Unfit

  constructor(private readonly budget: number) {
    this.exhausted = new Unfit(
      new Fault(
        `The expression costs more than ${grouped(budget)} for this row. Simplify it, or raise schema.expression_limits.max_cost`
      )
    )
  }

  reset(): void {
    this.left = this.budget
  }

  /** Thrown past the function's own error handling, so that `||` and `exists` cannot absorb it. */
  private charge(cost: number): void {
    if ((this.left -= cost) < 0) throw this.exhausted
  }

  /** Charges as it goes, since a list that holds another twice over can be far larger than it was to build. */
  weigh(value: CelValue | undefined): number {
    const before = this.left
    const length = typeof value === "string" || value instanceof Uint8Array ? value.length : 0
    this.charge(1 + Math.floor(length / CHARACTERS_A_UNIT))
    if (typeof value !== "object") return before - this.left
    if (cel().isCelList(value)) for (const element of value) this.weigh(element)
    else if (cel().isCelMap(value)) for (const entry of value) entry.forEach((part) => this.weigh(part))
    return before - this.left
  }

  private priceOf(name: string): (operands: ReadonlyArray<CelValue>) => number {
    const { isCelList, isCelMap } = cel()
    const weighAll = (operands: ReadonlyArray<CelValue>) => operands.map((operand) => this.weigh(operand))
    const byWeight = (operands: ReadonlyArray<CelValue>) => (weighAll(operands), SLOW.test(name) ? SLOW_CALL : 0)
    if (MULTIPLYING.test(name)) return (operands) => weighAll(operands).reduce((all, one) => all * one)
    switch (name) {
      case STEP:
        return ([, nodes]) => nodes as number
      case "matches":
        return ([text, pattern]) =>
          typeof pattern === "string" ? this.weigh(text) * patternOf(pattern).re2().prog.numInst() : 0
      case "format":
        return (operands) => SLOW_CALL * weighAll(operands).reduce((all, one) => all + one)
      case "size":
        return (operands) => (isCelList(operands[0]) || isCelMap(operands[0]) ? 1 : byWeight(operands))
      case "_+_":
        return (operands) =>
          operands.every(isCelList)
            ? operands.reduce((all, { size }) => all + size / ELEMENTS_A_UNIT, 1)
            : byWeight(operands)
      default:
        return byWeight
    }
  }

  /** The environment, with every function behind this meter. */
  metering(environment: CelEnv): CelEnv {
    const find: CelEnv["funcs"]["find"] = (name) => {
      const [group, price] = [environment.funcs.find(name), this.priceOf(name)]
      return (
        group && {
          name,
          [Symbol.iterator]: () => group[Symbol.iterator](),
          call: (id, target, args) => {
            const cost = price(target === undefined ? args : [target, ...args])
            this.charge(cost)
            return group.call(id, target, args)
          }
        }
      )
    }
    return Object.create(environment, { funcs: { value: { find } } }) as CelEnv
  }
}
