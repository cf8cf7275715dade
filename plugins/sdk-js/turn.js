// The `cx` of a tree node, and the loop that hands it to each agent's instance.

import { Answer, Cue, Status } from "./answers.js";
import { readInstances } from "./batches.js";
import { fractionOf, nextState } from "./chance.js";
import { ColumnWriter } from "./columns.js";
import { Outbox } from "./outbox.js";
import { show } from "./output.js";
import { Queries } from "./queries.js";
import { refuseValue } from "./scalars.js";
import { NONE } from "./storm.js";

/**
 * @typedef {import("./storm.js").Id} Id
 * @typedef {import("./batches.js").Batch} Batch
 * @typedef {import("./nodes.js").NodeKind} NodeKind
 * @typedef {import("./records.js").Message} Message
 */

// The keys are a batch's `reasons`.
const CUES = { 1: Cue.START, 2: Cue.TICK, 3: Cue.HALT, 4: Cue.STOPPING, 9: Cue.CHILD_HALTED };
const RESULTS = { 5: Status.SUCCESS, 6: Status.FAILURE, 7: Status.RUNNING, 8: Status.SKIPPED };
const [FAILURE, TICK_CHILD, HALT_CHILD] = [2, 5, 6];

/** What a node can ask and do for one agent. It sees the world as it was when the trees began their tick. */
export class Turn extends Queries {
  /** `self` in the tree. */
  agent = NONE;
  /** Why the node is called. */
  cue = Cue.START;
  /** @type {Answer | null} The `Status` that its child or its request came to, if the cue is `HEARD`. */
  heard = null;
  /** How many a decorator or a control node has. */
  children = 0;
  /** The one that it last ticked or halted. */
  child = 0;
  #row = 0;
  /** @type {bigint | null} */
  #random = null;
  #kind;
  #outbox;

  /** @param {bigint} tick @param {NodeKind} kind */
  constructor(tick, kind) {
    super(tick);
    this.#kind = kind;
    this.#outbox = new Outbox(kind);
  }

  /**
   * Calls a node for each row. It belongs to this class so that nothing else can move a turn to another row.
   * @param {NodeKind} kind @param {Batch} batch
   */
  static run(kind, batch) {
    const [cx, { name, fields }] = [new Turn(batch.tick, kind), kind.record];
    const writers = fields.map((field) => (kind.written.has(field) ? new ColumnWriter(name, field) : null));
    const timers = readInstances(kind, batch).map((instance, row) => {
      cx.#row = row;
      cx.#random = null;
      cx.agent = batch.objects[row];
      cx.heard = RESULTS[batch.reasons[row]] ?? null;
      cx.cue = CUES[batch.reasons[row]] ?? Cue.HEARD;
      if (kind.hasChildren) [cx.children, cx.child] = [instance.child_count, instance.last_child];
      const isHalted = cx.cue === Cue.HALT || cx.cue === Cue.STOPPING;
      const answer = isHalted ? (instance.halt(cx) ?? Status.SUCCESS) : instance.tick(cx);
      for (let column = 0; column < writers.length; column++) writers[column]?.addFrom(instance);
      if (answer instanceof Answer) return answer.bits;
      if (typeof answer === "boolean") return (answer ? Status.SUCCESS : Status.FAILURE).bits;
      const label = `what \`${isHalted ? "halt" : "tick"}\` of \`${name}\` returns`;
      return refuseValue(label, "a Status or a boolean", answer);
    });
    return { fields: writers.map((writer) => writer?.finish() ?? null), timers, outbox: cx.#outbox.finish() };
  }

  /** Return this to fail, for the reason that this code words. @param {string} code @returns {Answer} */
  refuse(code) {
    const { name, wordings } = this.#kind.record;
    const position = wordings.findIndex((wording) => wording.code === code);
    if (position < 0) throw new Error(`\`${name}\` has no wording \`${show(code)}\``);
    return new Answer("refusal", FAILURE, position + 1);
  }

  /**
   * Return this to have a child ticked. The node is called again in the same tick, with `heard`.
   * @param {number} child @returns {Answer}
   */
  tickChild(child) {
    return new Answer("tick_child", TICK_CHILD, this.#checkedChild(child));
  }

  /** Return this to have a child halted. `CHILD_HALTED` follows. @param {number} child @returns {Answer} */
  haltChild(child) {
    return new Answer("halt_child", HALT_CHILD, this.#checkedChild(child));
  }

  /**
   * Requests a verb that is in `sends`. Return what this gives: the node is next called when the request has
   * ended, with `heard`. A halt withdraws it.
   * @param {Id} actor `NONE` for the agent. @param {Message} verb @param {object} [values] @returns {Answer}
   */
  request(actor, verb, values = {}) {
    this.#outbox.add(this.#row, actor, verb, values);
    return Status.RUNNING;
  }

  /** @returns {number} From 0 up to 1, from this agent's own seeded stream. */
  random() {
    this.#random = nextState(this.agent, this.#random);
    return fractionOf(this.#random);
  }

  /** @param {number} child @returns {number} */
  #checkedChild(child) {
    if (Number.isInteger(child) && child >= 0 && child < this.children) return child;
    const { name } = this.#kind.record;
    throw new RangeError(`\`${name}\` asked for child ${show(child)}, and has ${this.children}`);
  }
}
