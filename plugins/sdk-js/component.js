// The component's entry: it takes each batch apart into calls on one instance at a time.

import host from "storm:plugin/host@0.1.0";
import { Interface, Kind, Message, Strict } from "./declaration.js";
import { output, requireInstance, show, withDefaults } from "./declaration.js";
// This comes before the plugin, so that none of its modules can see a clock.
import { Capacity, NONE, Relation, TICK, number, object, text, vector } from "./storm.js";
import * as plugin from "../plugin.js";

/**
 * @typedef {import("./storm.js").Id} Id
 * @typedef {import("./storm.js").Vector} Vector
 * @typedef {import("./declaration.js").Field} Field
 * @typedef {import("./declaration.js").Scalar} Scalar
 * @typedef {{ object: Id, distance: number }} Hit The ground is `NONE`.
 * @typedef {{ cells: { tag: string, val: any }, ends: number[] | null }} Column
 * @typedef {{ ends: number[], objects: Id[], fields: Column[] }} Reading
 * @typedef {{ signature: number, rows: number[], order: number[], peers: Id[], arguments: any[] }} Messages
 * @typedef {{ tick: bigint, objects: Id[], reasons: Uint8Array, fields: Column[], views: Reading[],
 *   inbox: Messages[] }} Batch
 */

const [IS_NEW, TIMER_RANG] = [1, 2];
const LONGEST_TIMER = 2 ** 32 - 1;

/** @param {unknown} value @returns {boolean} */
const isNumber = (value) => typeof value === "number";

/** @type {Record<Scalar, { noun: string, zero: unknown, admits: (value: any) => boolean }>} */
const SCALARS = {
  flag: { noun: "a boolean", zero: false, admits: (value) => typeof value === "boolean" },
  number: { noun: "a number", zero: 0, admits: isNumber },
  integer: { noun: "a whole number", zero: 0, admits: Number.isInteger },
  text: { noun: "a string", zero: "", admits: (value) => typeof value === "string" },
  object: {
    noun: "an id, such as `role.id` or NONE",
    zero: NONE,
    admits: (value) => typeof value === "bigint" && BigInt.asUintN(64, value) === value,
  },
  vector: {
    noun: "an array of three numbers",
    zero: Object.freeze([0, 0, 0]),
    admits: (value) => Array.isArray(value) && value.length === 3 && [...value].every(isNumber),
  },
};

/** @param {string} label @param {string} noun @param {unknown} value @returns {never} */
function refuseValue(label, noun, value) {
  const shown = typeof value === "string" ? `"${value}"` : show(value);
  throw new TypeError(`${label} must be ${noun}, not ${shown}`);
}

/** @template Value @param {string} name @param {Scalar} scalar @param {Value} value @returns {Value} */
function checked(name, scalar, value) {
  return SCALARS[scalar].admits(value) ? value : refuseValue(`\`${name}\``, SCALARS[scalar].noun, value);
}

/** @template {{ slice: Function }} Items @param {Items} items @param {number[]} ends @returns {Items[]} */
function split(items, ends) {
  let start = 0;
  return ends.map((end) => items.slice(start, (start = end)));
}

/** @param {Field} field @param {Column} column @returns {unknown[]} One value for each row. */
function readColumn({ scalar }, { cells: { val: cells }, ends }) {
  let values = cells;
  if (scalar === "flag") {
    values = Array.from(cells, Boolean);
  } else if (scalar === "vector") {
    values = Array.from({ length: cells.length / 3 }, (_, at) => cells.slice(3 * at, 3 * at + 3));
  } else if (scalar === "text") {
    // The engine has no TextDecoder or TextEncoder, but its URI functions speak UTF-8.
    const decode = (bytes) => decodeURIComponent(escape(String.fromCharCode.apply(null, bytes)));
    values = split(cells.bytes, cells.ends).map(decode);
  }
  return ends ? split(values, ends) : values;
}

/** Checks and copies one field's values, row after row. */
class ColumnWriter {
  #items = [];
  #ends = [];
  #owner;
  #field;
  #admits;

  /** @param {string} owner @param {Field} field */
  constructor(owner, field) {
    [this.#owner, this.#field, this.#admits] = [owner, field, SCALARS[field.scalar].admits];
  }

  /** @param {Record<string, unknown>} record */
  addFrom(record) {
    const value = record[this.#field.name];
    if (!this.#field.isList) return this.#add(value);
    if (!Array.isArray(value)) refuseValue(this.#label, "an array", value);
    for (const item of value) this.#add(item);
    this.#ends.push(this.#items.length);
  }

  /** @returns {Column} */
  finish() {
    return { cells: this.#cells(), ends: this.#field.isList ? this.#ends : null };
  }

  /** @returns {string} */
  get #label() {
    return `\`${this.#field.name}\` of \`${this.#owner}\``;
  }

  /** @param {any} item */
  #add(item) {
    const { scalar, isList } = this.#field;
    if (!this.#admits(item)) {
      refuseValue(isList ? `each of ${this.#label}` : this.#label, SCALARS[scalar].noun, item);
    }
    this.#items.push(scalar === "vector" ? item.slice() : item);
  }

  /** @returns {Column["cells"]} */
  #cells() {
    const [scalar, items] = [this.#field.scalar, this.#items];
    if (scalar === "flag") return { tag: "flags", val: new Uint8Array(items) };
    if (scalar === "object") return { tag: "objects", val: items };
    if (scalar !== "text") return { tag: "numbers", val: scalar === "vector" ? items.flat() : items };
    const encoded = items.map((item) => unescape(encodeURIComponent(item.toWellFormed())));
    const joined = encoded.join("");
    const bytes = new Uint8Array(joined.length);
    for (let at = 0; at < bytes.length; at++) bytes[at] = joined.charCodeAt(at);
    let end = 0;
    return { tag: "texts", val: { bytes, ends: encoded.map((item) => (end += item.length)) } };
  }
}

/** @param {object[]} records One for each row. @param {Field[]} fields @param {Column[]} columns */
function fill(records, fields, columns) {
  fields.forEach((field, position) => {
    const [name, values] = [field.name, readColumn(field, columns[position])];
    for (let row = 0; row < records.length; row++) records[row][name] = values[row];
  });
}

/** @param {Kind["views"][number]} view @param {Reading} reading @returns {unknown[]} One for each row. */
function readView({ seen, optional, list }, { ends, objects, fields }) {
  const open = (id) => {
    const record = new seen.Record();
    record.id = id;
    return record;
  };
  const records = objects.map(open);
  fill(records, seen.fields, fields);
  records.forEach(Object.freeze);
  if (list) return split(records, ends);
  // A role that must be filled is empty only when a relation hears that it ended as the object has gone.
  const blank = open(NONE);
  for (const { name, scalar, isList } of seen.fields) blank[name] = isList ? [] : SCALARS[scalar].zero;
  const absent = optional ? null : Object.freeze(blank);
  return ends.map((end, row) => (end > (row > 0 ? ends[row - 1] : 0) ? records[end - 1] : absent));
}

/** @param {Kind} kind @param {Batch} batch @returns {any[]} */
function readInstances({ Class, record, views }, batch) {
  const instances = batch.objects.map(() => new Class());
  fill(instances, record.fields, batch.fields);
  views.forEach((view, position) => {
    const values = readView(view, batch.views[position]);
    for (let row = 0; row < instances.length; row++) instances[row][view.name] = values[row];
  });
  return instances;
}

/**
 * @param {Kind} kind @param {Batch} batch
 * @returns {{ row: number, order: number, sender: Id, method: string, message: object }[]} In order.
 */
function readInbox(kind, batch) {
  const letters = batch.inbox.flatMap(({ signature, rows, order, peers, arguments: columns }) => {
    const [method, { Record, fields }] = kind.handlers[signature];
    const messages = rows.map(() => new Record());
    fill(messages, fields, columns);
    const letter = (row, at) => ({ row, order: order[at], sender: peers[at], method, message: messages[at] });
    return rows.map(letter);
  });
  return letters.sort((first, second) => first.row - second.row || first.order - second.order);
}

/** All that one batch sends. */
class Outbox {
  /** @type {Map<Message, Messages>} */
  #groups = new Map();
  #sent = 0;
  #kind;

  /** @param {Kind} kind */
  constructor(kind) {
    this.#kind = kind;
  }

  /** @param {number} row @param {Id} target @param {Message} message @param {object} values */
  add(row, target, message, values) {
    const group = this.#groups.get(message) ?? this.#open(message);
    for (const name in values) {
      if (!message.fields.some((field) => field.name === name)) {
        throw new TypeError(`\`${message.signature.name}\` has no field \`${name}\``);
      }
    }
    group.peers.push(checked("target", "object", target));
    group.rows.push(row);
    group.order.push(this.#sent++);
    for (const writer of group.arguments) writer.addFrom(values);
  }

  /** @returns {Messages[]} */
  finish() {
    const close = (group) => ({ ...group, arguments: group.arguments.map((writer) => writer.finish()) });
    return [...this.#groups.values()].map(close);
  }

  /** @param {Message} message @returns {Messages} */
  #open(message) {
    requireInstance("what is sent", message, Message);
    const [name, signature] = [message.signature.name, this.#kind.sends.indexOf(message)];
    if (signature < 0) throw new TypeError(`\`${name}\` is not in \`${this.#kind.Class.name}.sends\``);
    const writers = message.fields.map((field) => new ColumnWriter(name, field));
    this.#groups.set(message, { signature, rows: [], order: [], peers: [], arguments: writers });
    return this.#groups.get(message);
  }
}

const OPERATIONS = Object.fromEntries(Object.entries({
  finish: {},
  fail: { code: text() },
  establish: {},
  notice: { code: text() },
  end: {},
  detach: {},
  remove: {},
  place: { position: vector({ unit: "m" }) },
  shift: { offset: vector({ unit: "m" }), spin: number({ unit: "rad" }) },
  travel: {
    goal: object(), place: vector({ unit: "m" }), within: number({ unit: "m" }),
    speed: number({ unit: "m/s" }),
  },
}).map(([name, fields]) => [name, new Message("storm:host@1", name, { fields })]));

/** Questions about the world as it was when the batch was made. */
export class Queries extends Strict {
  /** The world is set up in tick 0, during which no time passes. */
  tick = 0;

  /** @param {bigint} tick */
  constructor(tick) {
    super();
    this.tick = Number(tick);
  }

  /**
   * The objects with an interface around a point, nearest first.
   * @param {Vector} centre @param {number} radius @param {Interface} wanted @returns {Id[]}
   */
  nearby(centre, radius, wanted) {
    requireInstance("`wanted`", wanted, Interface);
    return host.nearby(checked("centre", "vector", centre), checked("radius", "number", radius), wanted.id);
  }

  /** What an object would land on. @param {Id} id @param {Interface} bearing @returns {Hit} */
  below(id, bearing) {
    requireInstance("`bearing`", bearing, Interface);
    return host.below(checked("id", "object", id), bearing.id);
  }

  /** The first solid thing on the way. @param {Vector} start @param {Vector} end @returns {Hit | null} */
  castRay(start, end) {
    return host.castRay(checked("start", "vector", start), checked("end", "vector", end)) ?? null;
  }

  /**
   * The length of the way that `travel` would take.
   * @param {Id} walker @param {Id} goal @param {Vector} place @param {number} within @returns {number | null}
   */
  pathLength(walker, goal, place, within) {
    const ids = [checked("walker", "object", walker), checked("goal", "object", goal)];
    const end = [checked("place", "vector", place), checked("within", "number", within)];
    return host.pathLength(...ids, ...end) ?? null;
  }

  /** Writes a line to the host's log. @param {unknown} line */
  log(line) {
    output.write(show(line));
  }
}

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

  /** @returns {number} From 0 up to 1, from this object's own seeded stream. */
  random() {
    // SplitMix64, so that many draws cost one question to the host.
    const state = BigInt.asUintN(64, (this.#random ?? host.chance(this.id)) + 0x9e3779b97f4a7c15n);
    this.#random = state;
    let mixed = BigInt.asUintN(64, (state ^ (state >> 30n)) * 0xbf58476d1ce4e5b9n);
    mixed = BigInt.asUintN(64, (mixed ^ (mixed >> 27n)) * 0x94d049bb133111ebn);
    return Number((mixed ^ (mixed >> 31n)) >> 11n) / 2 ** 53;
  }
}

/** @param {Kind} kind @param {Batch} batch @returns {number[]} */
function judge(kind, batch) {
  const [cx, { name, wordings }] = [new Queries(batch.tick), kind.record];
  return readInstances(kind, batch).map((instance) => {
    const code = instance.check(cx) ?? null;
    const position = wordings.findIndex((wording) => wording.code === code);
    if (code !== null && position < 0) throw new Error(`\`${name}\` has no wording \`${show(code)}\``);
    return position + 1;
  });
}

/** A trap carries no message, so it goes ahead through the log. @template T @param {() => T} call */
function reporting(call) {
  try {
    return call();
  } catch (thrown) {
    const isError = thrown instanceof Error;
    const places = [...(isError ? String(thrown.stack) : "").matchAll(/\/([^\s()]+:\d+):\d+/g)];
    const place = places.map((match) => match[1]).find((file) => !file.startsWith("sdk/"));
    const what = isError ? `${thrown.name}${place ? ` at ${place}` : ""}: ${thrown.message}` : show(thrown);
    host.log("error", `it threw ${what}`);
    throw thrown;
  }
}

const ABOUT = { name: "", version: "", doc: "", interfaces: [{}], kinds: [Capacity] };
const exported = withDefaults("the default export of plugin.js", plugin.default, ABOUT);
const { interfaces, kinds: classes, ...about } = exported;
for (const defined of interfaces) requireInstance("each of `interfaces`", defined, Interface);
const kinds = classes.map((Class) => {
  const isRelation = Class.prototype instanceof Relation;
  if (!isRelation && !(Class.prototype instanceof Capacity)) {
    throw new TypeError(`\`${Class.name}\` must extend Capacity or Relation`);
  }
  return new Kind(Class, isRelation, Object.values(OPERATIONS));
});
output.write = (line) => host.log("info", line.toWellFormed());

export const behavior = {
  describe() {
    for (const line of output.early) output.write(line);
    const protocols = [...interfaces, ...kinds].map((defined) => defined.protocol).filter(Boolean);
    return { ...about, protocols, kinds: kinds.map((kind) => kind.record), extras: [] };
  },
  /** @param {number} kind @param {Batch} batch */
  step: (kind, batch) => reporting(() => Context.run(kinds[kind], batch)),
  /** @param {number} kind @param {Batch} batch */
  check: (kind, batch) => reporting(() => judge(kinds[kind], batch)),
};
