// Write Storm plugins in JavaScript. This is all that a plugin imports.
//
// Storm keeps the declared fields between calls, and nothing else. Numbers are in SI units and °C.

import { output, show } from "./output.js";
import { Interface, Member, Message } from "./records.js";
import { Strict } from "./strict.js";

export { Cue, Status } from "./answers.js";

/**
 * @typedef {bigint} Id An object. It stays safe to keep after the object has gone.
 * @typedef {[x: number, y: number, z: number]} Vector Y is up.
 * @typedef {import("./context.js").Context} Context
 * @typedef {import("./turn.js").Turn} Turn
 * @typedef {import("./answers.js").Answer | boolean} Answer `true` is success, and `false` is failure.
 * @typedef {import("./queries.js").Queries} Queries
 * @typedef {import("./declaration.js").Declaration} Declaration
 * @typedef {{ doc?: string, list?: boolean, unit?: string, default?: string, min?: string, max?: string,
 *   choices?: string[], hidden?: boolean, detail?: boolean, since?: number, formerly?: string[],
 *   public?: boolean, port?: "input" | "required" | "output" | "inout" }} FieldOptions
 *   `default`, `min` and `max` are expressions, such as `"40 Nm"`. Only a node has ports.
 * @typedef {{ optional?: boolean, list?: boolean, watch?: boolean }} Filling
 * @typedef {{ actor?: boolean, resourceOf?: string, heldBy?: string, relationOf?: string, from?: string,
 *   partsOf?: string, members?: boolean, links?: boolean }} Source
 * @typedef {Record<string, Member>} Fields
 */

/** The length of a tick, in seconds. */
export const TICK = 1 / 30;
/** No object. It is the only id that is falsy. */
export const NONE = 0n;

/** What capacities and relations have in common. Every method may be left out. */
class Behavior extends Strict {
  /** Adds verbs, conditions, guards and wordings. @param {Declaration} _kind */
  static declare(_kind) {}

  /** Runs once, just before the first `step`. @param {Context} _cx */
  start(_cx) {}

  /** Runs on creation, when the timer rings, and when a watched field changes. @param {Context} _cx */
  step(_cx) {}

  /**
   * The last word on a request for a `checked` verb.
   * @param {Queries} _cx @returns {string | void} The code of the wording that refuses it.
   */
  check(_cx) {}
}

/** Something that an object has. Its statics are `doc`, `implements`, `fields`, `handles` and `sends`. */
export class Capacity extends Behavior {}

/** Links objects, and is one itself. It has the statics of a capacity, a `phrase`, and roles as fields. */
export class Relation extends Behavior {}

/**
 * A node of a behavior tree. Its statics are `doc`, `fields` and `sends`, and `tick(cx)` gives an `Answer`.
 * A field with no `port` is memory, kept for each agent.
 */
class Node extends Strict {
  /** Adds the wordings for `cx.refuse`. @param {Declaration} _kind */
  static declare(_kind) {}

  /**
   * It was running, and is no longer wanted. Its children and its request have been halted already.
   * With `Status.RUNNING` it is called on each tick until it gives anything else, up to a deadline.
   * @param {Turn} _cx @returns {Answer | void}
   */
  halt(_cx) {}
}

/** A leaf that may run for many ticks, and request verbs. */
export class Action extends Node {}
/** A leaf that answers at once. */
export class Condition extends Node {}
/** A node with one child. */
export class Decorator extends Node {}
/** A node with one child or more. */
export class Control extends Node {}

/** A `boolean`. @param {FieldOptions} [options] @returns {Member} */
export const flag = (options) => new Member("flag", options);
/** @param {FieldOptions} [options] @returns {Member} */
export const number = (options) => new Member("number", options);
/** A whole `number`. @param {FieldOptions} [options] @returns {Member} */
export const integer = (options) => new Member("integer", options);
/** A `string`. @param {FieldOptions} [options] @returns {Member} */
export const text = (options) => new Member("text", options);
/** An `Id`. @param {FieldOptions} [options] @returns {Member} */
export const object = (options) => new Member("object", options);
/** A `Vector`. @param {FieldOptions} [options] @returns {Member} */
export const vector = (options) => new Member("vector", options);

/**
 * An object in a relation or in a node's port: its `id`, and the fields of the interface that it must have.
 * @param {Interface} needs
 * @param {Filling & (Source & { exclusive?: boolean, takeover?: boolean }
 *   | { port: "input" | "required", doc?: string })} [options]
 * @returns {Member}
 */
export const role = (needs, options) => new Member("role", options, needs);

/**
 * Another interface of the own object, or of the objects in the role `of`. Those that lack it are left out.
 * @param {Interface} seen @param {Filling & { of?: string }} [options] @returns {Member}
 */
export const view = (seen, options) => new Member("view", options, seen);

/**
 * An interface. One that another plugin defines needs only the fields and commands that are used here.
 * @param {string} id `pack:name@1`, or `name@1` in the plugin's own pack.
 * @param {{ doc?: string, fields?: Fields,
 *   commands?: Record<string, { doc?: string, fields?: Fields, optional?: boolean }> }} [options]
 * @returns {Interface}
 */
export const protocol = (id, options) => new Interface(id, options);

/**
 * The message that starts a relation, with some of its roles and fields.
 * @param {string} relation @param {Fields} [fields] @returns {Message}
 */
export const starts = (relation, fields = {}) => new Message("storm:relations@1", relation, { fields });

/** The same for a sub-relation. @param {string} relation @param {Fields} [fields] @returns {Message} */
export const startsChild = (relation, fields = {}) => new Message("storm:children@1", relation, { fields });

/**
 * A node's request for a verb, with its targets, by their roles, and some of its parameters.
 * @param {string} name @param {Fields} [fields] @returns {Message}
 */
export const verb = (name, fields = {}) => new Message("storm:verbs@1", name, { fields });

/**
 * A message to handle in a migration: the fields as an earlier version had them.
 * @param {string} name @param {Fields} fields @returns {Message}
 */
export const earlier = (name, fields) => new Message("storm:earlier@1", name, { fields });

/** @param {string} name @param {Fields} [fields] @returns {Message} */
const event = (name, fields = {}) => new Message("storm:events@1", name, { fields });
const RELATION_FIELDS = { name: text(), participants: object({ list: true }) };

/** This relation has ended, for whatever reason. It can still send commands, this once. */
export const Ended = event("ended");
/** A relation has begun that has this object in a role. `cx.sender` is the relation. */
export const RelationStarted = event("relation_started", RELATION_FIELDS);
export const RelationEnded = event("relation_ended", RELATION_FIELDS);
/** A sub-relation has ended. It is `ok` if it finished. */
export const ChildEnded = event("child_ended", { ok: flag() });
/** What this relation made travel has got there. */
export const Arrived = event("arrived");
/** What this relation made travel has no way to get there. */
export const Blocked = event("blocked");

/** The interface that every object has. */
export const Anything = protocol("storm:object@1");

/** Where an object is, what it moves with, and the relation that fixes it rigidly to that. */
export const Body = protocol("storm:object@1", {
  fields: { position: vector({ unit: "m" }), carrier: object(), fastening: object() },
});

/** Someone who can act. */
export const Humanoid = protocol("standard:humanoid@1", {
  fields: {
    reach: number({
      doc: "How far from where it stands it can work.",
      unit: "m", default: "0.9 m", min: "0.1 m", max: "100 m",
    }),
  },
});

/** Holds one thing, or works a control. */
export const Hand = protocol("standard:hand@1", {
  fields: { strength: number({ doc: "The most that it can lift.", unit: "kg", default: "30 kg", min: "0" }) },
});

/** Is on or off. */
export const Switch = protocol("standard:switch@1", {
  fields: { on: flag({ doc: "Its position." }) },
  commands: { set: { fields: { on: flag() } } },
});

// Clocks and unseeded chance would make runs differ. They go here, before any of the plugin's code runs.

/** @param {string} name @param {string} instead @returns {() => never} */
const forbidden = (name, instead) => () => {
  throw new Error(`${name} would make runs differ: use ${instead}`);
};

Math.random = forbidden("Math.random()", "cx.random()");
Date.now = forbidden("Date.now()", "cx.tick");
globalThis.performance = { now: forbidden("performance.now()", "cx.tick") };
globalThis.Date = new Proxy(Date, {
  apply: forbidden("Date()", "cx.tick"),
  construct: (Original, parts, Target) =>
    parts.length > 0 ? Reflect.construct(Original, parts, Target) : forbidden("new Date()", "cx.tick")(),
});

globalThis.console = {};
for (const method of ["log", "info", "debug", "warn", "error"]) {
  console[method] = (...values) => output.write(values.map(show).join(" "));
}
