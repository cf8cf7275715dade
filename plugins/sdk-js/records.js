// Fields, and the messages and interfaces that are made of them.

import { requireTexts, withDefaults } from "./options.js";
import { Strict, admit } from "./strict.js";

/**
 * @typedef {import("./options.js").Options} Options
 * @typedef {import("./scalars.js").Scalar} Scalar
 * @typedef {{ name: string, scalar: Scalar, isList: boolean, default: string }} Field
 */

const FIELD = {
  doc: "", list: false, unit: "", default: "", min: "", max: "", choices: [], hidden: false, detail: false,
  since: 0, formerly: [], public: false,
};

/** What `number()`, `role()` and the like give. It is checked later, when its name is known. */
export class Member {
  /** @param {Scalar | "role" | "view"} type @param {Options} [options] @param {Interface} [seen] */
  constructor(type, options = {}, seen = undefined) {
    Object.assign(this, { type, options, seen });
  }
}

/** @param {string} owner @param {string} name @param {Member} member @returns {Field} */
export function declareField(owner, name, member) {
  const label = `field \`${name}\` of \`${owner}\``;
  if (!(member instanceof Member) || member.type === "role" || member.type === "view") {
    throw new TypeError(`${label} must be made by flag(), number(), integer(), text(), object() or vector()`);
  }
  for (const option of ["default", "min", "max"]) {
    const value = member.options?.[option];
    if (typeof value !== "number" && typeof value !== "boolean") continue;
    const example = `${value} ${member.options.unit ?? ""}`.trim();
    throw new TypeError(`${label}: \`${option}\` is an expression in a string, such as "${example}"`);
  }
  const { list, min, max, public: _, ...rest } = withDefaults(label, member.options, FIELD);
  return { ...rest, name, scalar: member.type, isList: list, minimum: min, maximum: max, extras: [] };
}

/** Named fields, and the class of the read-only records that carry their values. */
class Shape {
  /** @param {string} name @param {Record<string, Member>} members @param {string[]} builtIn */
  constructor(name, members, builtIn) {
    /** @type {Field[]} */
    this.fields = Object.entries(members).map(([field, member]) => declareField(name, field, member));
    this.Record = Object.defineProperty(class extends Strict {}, "name", { value: name });
    for (const field of builtIn.filter((field) => field in members)) {
      throw new TypeError(`\`${name}\` cannot have a field named \`${field}\``);
    }
    for (const field of [...builtIn, ...Object.keys(members)]) admit(this.Record, field);
  }
}

/** A command, an event, an operation, the start of a relation, or an earlier version's fields. */
export class Message extends Shape {
  /** @param {string} owner @param {string} name @param {Options} [options] */
  constructor(owner, name, options = {}) {
    requireTexts("a message", { name });
    const defaults = { doc: "", fields: {}, optional: false };
    const { doc, fields, optional } = withDefaults(`message \`${name}\``, options, defaults);
    super(name, fields, []);
    this.signature = { owner, name, doc, parameters: this.fields, optional };
  }
}

/** Public fields and commands. */
export class Interface extends Shape {
  /** @param {string} id @param {Options} [options] */
  constructor(id, options = {}) {
    const [, name, major = "1"] = (typeof id === "string" && /^([^@]+)(?:@(\d+))?$/.exec(id)) || [];
    if (!name) throw new TypeError(`an interface's id is \`name@1\` or \`pack:name@1\`, not \`${id}\``);
    const defaults = { doc: "", fields: {}, commands: {} };
    const { doc, fields, commands } = withDefaults(`interface \`${id}\``, options, defaults);
    super(id, fields, ["id"]);
    this.id = `${name}@${major}`;
    this.shortName = name.split(":").at(-1);
    /** @type {Record<string, Message>} */
    this.commands = new (Object.defineProperty(class extends Strict {}, "name", { value: `${id} commands` }));
    for (const [command, about] of Object.entries(commands)) {
      const value = new Message(this.id, command, about);
      Object.defineProperty(this.commands, command, { value, enumerable: true });
    }
    const signatures = Object.values(this.commands).map((command) => command.signature);
    this.protocol = { name, major: +major, doc, fields: this.fields, commands: signatures, extras: [] };
  }
}
