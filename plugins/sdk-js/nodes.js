// Checks a tree node's class, and turns it into the records of `storm.wit`.

import { admitMembers, readClass, requireMethods } from "./classes.js";
import { Declaration } from "./declaration.js";
import { requireInstance, withDefaults } from "./options.js";
import { Interface, Member, declareField } from "./records.js";
import { Action, Condition, Control, Decorator, integer, object } from "./storm.js";

/**
 * @typedef {import("./records.js").Field} Field
 * @typedef {import("./records.js").Message} Message
 */

const SHAPES = { action: Action, condition: Condition, decorator: Decorator, control: Control };
const INPUTS = ["input", "required"];
const PORTS = [...INPUTS, "output", "inout"];
/** The fields that the host fills in, and their ports. */
const CHILD_FIELDS = { child_count: "children", last_child: "child" };
const NODE = { doc: "", fields: {}, sends: [{}] };
const VIEW = { optional: false, list: false, of: "self" };
const ROLE = { optional: false, list: false, doc: "", port: null };

/** A node's class, with its `kind` record and where each column belongs. */
export class NodeKind {
  /** @type {Set<Field>} Its memory and its outputs, which go back to the host. */
  written = new Set();
  /** @type {{ name: string, seen: Interface, optional: boolean, list: boolean }[]} */
  views = [];

  /** @param {any} Class */
  constructor(Class) {
    const name = Class.name;
    const shape = Object.keys(SHAPES).find((key) => Class.prototype instanceof SHAPES[key]);
    if (!shape) throw new TypeError(`node \`${name}\` must extend Action, Condition, Decorator or Control`);
    const own = readClass(Class, name, NODE);
    requireMethods(Class, name, ["tick", "halt"]);
    if (shape !== "action" && own.sends.length > 0) {
      throw new TypeError(`\`${name}\` has \`sends\`, but only an Action makes requests`);
    }
    this.Class = Class;
    /** @type {Message[]} */
    this.sends = own.sends;
    this.hasChildren = shape === "decorator" || shape === "control";
    this.record = {
      name,
      doc: own.doc,
      sends: this.sends.map((message) => message.signature),
      relation: null,
      extras: [["node", shape]],
      fields: [], implements: [], handles: [], views: [], wordings: [], guards: [], gestures: [],
    };
    for (const [member, value] of Object.entries(own.fields)) this.#addMember(member, value);
    const childFields = this.hasChildren ? Object.entries(CHILD_FIELDS) : [];
    for (const [field, port] of childFields) this.#addField(field, integer(), port);
    admitMembers(Class, name, [...Object.keys(own.fields), ...childFields.map(([field]) => field)]);
    Class.declare(new Declaration(this.record));
    if (this.record.guards.length > 0 || this.record.gestures.length > 0) {
      throw new TypeError(`\`${name}\` is a node, so it has no guards or gestures`);
    }
  }

  /** @param {string} name @param {Member} member */
  #addMember(name, member) {
    if (member?.type === "role" || member?.type === "view") return this.#addView(name, member);
    const label = `field \`${name}\` of \`${this.record.name}\``;
    const { port, ...options } = member?.options ?? {};
    if (port !== undefined && !PORTS.includes(port)) {
      throw new TypeError(`${label}: a port is input, required, output or inout, not \`${port}\``);
    }
    if (options.public) throw new TypeError(`${label}: a node has no public fields`);
    const field = this.#addField(name, port ? new Member(member.type, options) : member, port);
    if (!INPUTS.includes(port)) this.written.add(field);
  }

  /** A role is a port that holds objects, and a view of them. @param {string} name @param {Member} member */
  #addView(name, { type, options: given, seen }) {
    const label = `${type} \`${name}\` of \`${this.record.name}\``;
    requireInstance(`the first argument of ${label}`, seen, Interface);
    const { optional, list, of, doc, port } = withDefaults(label, given, type === "role" ? ROLE : VIEW);
    const role = type === "role" ? name : of === "self" ? null : of;
    this.record.views.push({ role, protocol: seen.id, fields: seen.fields, watched: false });
    this.views.push({ name, seen, optional, list });
    if (type === "view") return;
    if (!INPUTS.includes(port)) throw new TypeError(`${label} needs a \`port\`: input or required`);
    this.#addField(name, object({ doc, list }), port);
  }

  /** @param {string} name @param {Member} member @param {string} [port] None for memory. @returns {Field} */
  #addField(name, member, port) {
    const field = { ...declareField(this.record.name, name, member), extras: port ? [["port", port]] : [] };
    this.record.fields.push(field);
    return field;
  }
}
