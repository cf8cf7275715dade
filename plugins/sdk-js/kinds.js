// Checks a capacity's or a relation's class, and turns it into the records of `storm.wit`.

import { admitMembers, readClass, requireMethods } from "./classes.js";
import { Declaration } from "./declaration.js";
import { requireInstance, withDefaults } from "./options.js";
import { Interface, Message, declareField } from "./records.js";

/**
 * @typedef {import("./options.js").Options} Options
 * @typedef {import("./records.js").Field} Field
 * @typedef {import("./records.js").Member} Member
 */

const VIEW = { optional: false, list: false, watch: false };
const SOURCES = {
  actor: "actor", members: "members", links: "links", resourceOf: "resource", heldBy: "held",
  relationOf: "relation-of", from: "expression", partsOf: "parts-of",
};
const ROLE = {
  ...VIEW, exclusive: false, takeover: false, actor: false, members: false, links: false, resourceOf: null,
  heldBy: null, relationOf: null, from: null, partsOf: null,
};
const KIND = { doc: "", phrase: null, implements: [{}], fields: {}, handles: {}, sends: [{}] };

/** A capacity's or a relation's class, with its `kind` record and where each column belongs. */
export class Kind {
  /** @type {{ name: string, seen: Interface, optional: boolean, list: boolean }[]} */
  views = [];
  /** @type {Field[]} */
  #publicFields = [];

  /** @param {any} Class @param {boolean} isRelation @param {Message[]} operations What all may send. */
  constructor(Class, isRelation, operations) {
    const name = Class.name.replace(/(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/g, "_").toLowerCase();
    const own = readClass(Class, name, KIND);
    if (isRelation !== (own.phrase !== null)) {
      throw new TypeError(`\`${name}\`: a relation needs a \`static phrase\`, and a capacity has none`);
    }
    for (const seen of own.implements) requireInstance(`all that \`${name}\` implements`, seen, Interface);
    for (const [method, message] of Object.entries(own.handles)) {
      requireInstance(`what \`${name}\` handles with \`${method}\``, message, Message);
    }
    requireMethods(Class, name, ["start", "step", "check", ...Object.keys(own.handles)]);
    this.Class = Class;
    /** @type {[method: string, message: Message][]} */
    this.handlers = Object.entries(own.handles);
    /** @type {Message[]} */
    this.sends = [...own.sends, ...operations];
    const relation = {
      formation: { tag: "started" }, roles: [], phrase: own.phrase, symmetric: false, attachment: null,
      lends: false, requires: [], lastsWhile: [], verbs: [],
    };
    this.record = {
      name,
      doc: own.doc,
      fields: own.implements.flatMap((seen) => seen.fields.map((field) => ({ ...field }))),
      implements: own.implements.map((seen) => seen.id),
      handles: this.handlers.map(([, message]) => message.signature),
      sends: this.sends.map((message) => message.signature),
      relation: isRelation ? relation : null,
      views: [], wordings: [], guards: [], gestures: [], extras: [],
    };
    for (const [member, value] of Object.entries(own.fields)) this.#addMember(member, value);
    admitMembers(Class, name, [...this.record.fields, ...this.views].map((member) => member.name));
    Class.declare(new Declaration(this.record));
    this.protocol = this.#implyProtocol(own.implements.some((seen) => seen.shortName === name));
  }

  /** @param {string} name @param {Member} member */
  #addMember(name, member) {
    if (member?.type === "role" || member?.type === "view") return this.#addView(name, member);
    const field = declareField(this.record.name, name, member);
    this.record.fields.push(field);
    if (member.options.public) this.#publicFields.push(field);
  }

  /** @param {string} name @param {Member} member */
  #addView(name, { type, options: given, seen }) {
    const label = `${type} \`${name}\` of \`${this.record.name}\``;
    requireInstance(`the first argument of ${label}`, seen, Interface);
    const options = withDefaults(label, given, type === "role" ? ROLE : { ...VIEW, of: null });
    const role = type === "role" ? name : options.of === "self" ? null : options.of;
    this.record.views.push({ role, protocol: seen.id, fields: seen.fields, watched: options.watch });
    this.views.push({ name, seen, optional: options.optional, list: options.list });
    if (type === "view") return;
    if (!this.record.relation) throw new TypeError(`${label}: a capacity has no roles, so use view()`);
    const [source, second] = Object.keys(SOURCES).filter((option) => options[option]);
    if (second) throw new TypeError(`${label} cannot have both \`${source}\` and \`${second}\``);
    const val = options[source] === true ? undefined : options[source];
    this.record.relation.roles.push({
      name,
      needs: seen.id,
      source: { tag: SOURCES[source] ?? "named", val },
      access: options.takeover ? "takeover" : options.exclusive ? "exclusive" : "shared",
      optional: options.optional,
      isList: options.list,
      lacking: null, occupied: null, extras: [],
    });
  }

  /**
   * The interface that its public fields form. A relation always has one, so that roles can ask for it.
   * @param {boolean} isNamed It already implements an interface of its own name.
   * @returns {Options | null}
   */
  #implyProtocol(isNamed) {
    const { name, doc, relation } = this.record;
    if (this.#publicFields.length === 0 && (isNamed || !relation)) return null;
    if (isNamed) {
      const field = this.#publicFields[0].name;
      throw new TypeError(`\`${name}\` implements an interface of its name: \`${field}\` cannot be public`);
    }
    this.record.implements.push(name);
    return { name, major: 1, doc, fields: this.#publicFields, commands: [], extras: [] };
  }
}
