// The `cx` of a step, and the loop that hands it to each instance.

import { readInbox, readInstances } from "./batches.js";
import { fractionOf, nextState } from "./chance.js";
import { ColumnWriter } from "./columns.js";
import { OPERATIONS } from "./operations.js";
import { Outbox } from "./outbox.js";
import { Queries } from "./queries.js";
import { isNumber, refuseValue } from "./scalars.js";
import { NONE, TICK } from "./storm.js";

/**
 * @typedef {import("./storm.js").Id} Id
 * @typedef {import("./storm.js").Vector} Vector
 * @typedef {import("./batches.js").Batch} Batch
 * @typedef {import("./kinds.js").Kind} Kind
 * @typedef {import("./records.js").Message} Message
 */

const [IS_NEW, TIMER_RANG] = [1, 2];
const LONGEST_TIMER = 2 ** 32 - 1;

/** What one instance can ask and do. Nothing takes effect unless the whole step succeeds. */
export class Context extends Queries {
  /** The object that has this capacity, or the relation itself. */
  id = NONE;
  /** Who sent the message that is being handled. */
  sender = NONE;
  /** This is the instance's first step. */
  isNew = false;
  timerRang = false;
  #row = 0;
  #timer = 0;
  /** @type {bigint | null} */
  #random = null;
  #outbox;

  /** @param {bigint} tick @param {Outbox} outbox */
  constructor(tick, outbox) {
    super(tick);
    this.#outbox = outbox;
  }

  /**
   * Steps a batch. It belongs to this class so that nothing else can move a context to another row.
   * @param {Kind} kind @param {Batch} batch
   */
  static run(kind, batch) {
    const outbox = new Outbox(kind);
    const [cx, letters, timers] = [new Context(batch.tick, outbox), readInbox(kind, batch), []];
    const writers = kind.record.fields.map((field) => new ColumnWriter(kind.record.name, field));
    let next = 0;
    readInstances(kind, batch).forEach((instance, row) => {
      const reasons = batch.reasons[row];
      cx.#row = row;
      cx.#timer = 0;
      cx.#random = null;
      cx.id = batch.objects[row];
      cx.sender = NONE;
      cx.isNew = (reasons & IS_NEW) !== 0;
      cx.timerRang = (reasons & TIMER_RANG) !== 0;
      if (cx.isNew) instance.start(cx);
      if (reasons !== 0) instance.step(cx);
      while (letters[next]?.row === row) {
        const { sender, method, message } = letters[next++];
        cx.sender = sender;
        instance[method](message, cx);
      }
      for (let column = 0; column < writers.length; column++) writers[column].addFrom(instance);
      timers.push(cx.#timer);
    });
    return { fields: writers.map((writer) => writer.finish()), timers, outbox: outbox.finish() };
  }

  /**
   * For work that takes a fixed time: sets the timer in the first step, and is true when it rings.
   * @param {number} seconds @returns {boolean}
   */
  after(seconds) {
    if (this.isNew) this.wakeIn(seconds);
    return this.timerRang;
  }

  /** Sets the timer, in place of any earlier setting. It rings once. @param {number} seconds */
  wakeIn(seconds) {
    if (!isNumber(seconds) || Number.isNaN(seconds)) refuseValue("`seconds`", "a number", seconds);
    this.#timer = Math.min(Math.max(Math.ceil(seconds / TICK - 1e-9), 1), LONGEST_TIMER);
  }

  wakeNextTick() {
    this.#timer = 1;
  }

  /** Commands a participant. @param {Id} target @param {Message} command @param {object} [values] */
  send(target, command, values = {}) {
    this.#outbox.add(this.#row, target, command, values);
  }

  /** The engine fills the roles that are `NONE`. @param {Message} relation @param {object} [values] */
  start(relation, values) {
    this.send(NONE, relation, values);
  }

  /** Ends this relation: it has done what it was for. */
  finish() {
    this.send(NONE, OPERATIONS.finish);
  }

  /** Ends this relation with the wording of this code as the reason. @param {string} code */
  fail(code) {
    this.send(NONE, OPERATIONS.fail, { code });
  }

  /** Lets whoever asked for this relation move on while it lasts. */
  establish() {
    this.send(NONE, OPERATIONS.establish);
  }

  /** Puts the wording of this code on the timeline. @param {string} code */
  notice(code) {
    this.send(NONE, OPERATIONS.notice, { code });
  }

  /** Ends a sub-relation, or a relation in one of this one's roles. @param {Id} relation */
  end(relation) {
    this.send(relation, OPERATIONS.end);
  }

  /** Ends the relation that attaches an object to its carrier. @param {Id} id */
  detach(id) {
    this.send(id, OPERATIONS.detach);
  }

  /** Takes an object and its parts out of the world for good. @param {Id} id */
  remove(id) {
    this.send(id, OPERATIONS.remove);
  }

  /** Moves an object that nothing carries. @param {Id} id @param {Vector} position */
  place(id, position) {
    this.send(id, OPERATIONS.place, { position });
  }

  /** Moves and spins a carried object. @param {Id} id @param {Vector} offset @param {number} spin */
  shift(id, offset, spin) {
    this.send(id, OPERATIONS.shift, { offset, spin });
  }

  /**
   * Takes a participant to within reach of `goal`, or of `place` if that is `NONE`. An event follows.
   * @param {Id} walker @param {Id} goal @param {Vector} place @param {number} within @param {number} speed
   */
  travel(walker, goal, place, within, speed) {
    this.send(walker, OPERATIONS.travel, { goal, place, within, speed });
  }

  /** Turns a participant to face `goal`. `Arrived` follows. @param {Id} walker @param {Id} goal */
  face(walker, goal) {
    this.send(walker, OPERATIONS.face, { goal });
  }

  /** @returns {number} From 0 up to 1, from this object's own seeded stream. */
  random() {
    this.#random = nextState(this.id, this.#random);
    return fractionOf(this.#random);
  }
}
