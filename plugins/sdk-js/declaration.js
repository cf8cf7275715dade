// Checks what a plugin declares, and turns it into the records of `storm.wit`.

/**
 * @typedef {"flag" | "number" | "integer" | "text" | "object" | "vector"} Scalar
 * @typedef {{ name: string, scalar: Scalar, isList: boolean, default: string }} Field
 * @typedef {Record<string, any>} Options
 * @typedef {[expression: string, code: string, text: string]} Condition
 * @typedef {"keep" | "socket" | "top"} Placement
 */

const FIELD = {
  doc: "", list: false, unit: "", default: "", min: "", max: "", choices: [], hidden: false, detail: false,
  since: 0, formerly: [], public: false,
};
const VIEW = { optional: false, list: false, watch: false };
const SOURCES = {
  actor: "actor", members: "members", links: "links", resourceOf: "resource", heldBy: "held",
  relationOf: "relation-of", from: "expression", partsOf: "parts-of",
};
const ROLE = {
  ...VIEW, exclusive: false, takeover: false, actor: false, members: false, links: false, resourceOf: null,
  heldBy: null, relationOf: null, from: null, partsOf: null,
};
const VERB = {
  targets: [], reach: null, within: "actor.reach", parameters: {}, sets: {}, when: [[]], changes: [],
  checked: false, approaches: false,
};
const PARAMETER = { default: null, min: null, max: null, drives: null };
const GESTURE = { by: null, at: null, using: null, when: null, beat: null };
const KIND = { doc: "", phrase: null, implements: [{}], fields: {}, handles: {}, sends: [{}] };

/** Where `console` writes. Modules load in the build, with no host, so their lines wait in `early`. */
export const output = {
  early: /** @type {string[]} */ ([]),
  write: (/** @type {string} */ line) => void output.early.push(line),
};

/** @param {unknown} value @returns {string} */
export function show(value) {
  if (typeof value !== "object" || value === null || value instanceof Error) return String(value);
  try {
    return JSON.stringify(value, (_name, part) => (typeof part === "bigint" ? `${part}n` : part));
  } catch {
    return "(an object that holds itself)";
  }
}

/** Throws where a plain object would give `undefined` for a misspelt name, or take it as a new property. */
export class Strict {}

Object.setPrototypeOf(Strict.prototype, new Proxy({}, {
  get: (plain, name, self) =>
    typeof name === "symbol" || name in plain || name === "toJSON" ? plain[name] : refuseName(self, name),
  set: (_plain, name, _value, self) => refuseName(self, String(name)),
}));

/** @param {object} self @param {string} name @returns {never} */
function refuseName(self, name) {
  const known = Object.keys(self).join(", ") || "none";
  throw new TypeError(`\`${self.constructor.name}\` has no field \`${name}\` (it has: ${known})`);
}

/** Lets instances of a strict class take a property. @param {Function} Class @param {string} name */
function admit(Class, name) {
  if (name in Class.prototype && Class.prototype[name] !== undefined) {
    throw new TypeError(`\`${Class.name}\` has both a field and a method named \`${name}\``);
  }
  Object.defineProperty(Class.prototype, name, { value: undefined, writable: true });
}

/**
 * Fills in what is left out. Each default also shows its option's type: `null` stands for a text, `[]` for a
 * list of texts, and any other list holds an example of its items.
 * @param {string} owner @param {Options} given @param {Options} defaults @returns {Options}
 */
export function withDefaults(owner, given, defaults) {
  const typeOf = (value) => (Array.isArray(value) ? "list" : typeof (value ?? ""));
  if (typeOf(given) !== "object") throw new TypeError(`${owner}: its options must be an object`);
  const blank = ([name, value]) => [name, Array.isArray(value) ? [] : value];
  const options = Object.fromEntries(Object.entries(defaults).map(blank));
  for (const [name, value] of Object.entries(given)) {
    if (!Object.hasOwn(defaults, name)) {
      const known = Object.keys(defaults).join(", ");
      throw new TypeError(`${owner}: unknown option \`${name}\` (expected one of: ${known})`);
    }
    const type = typeOf(defaults[name]);
    const item = type === "list" && typeOf(defaults[name][0]);
    const fits = (found, wanted) => found !== undefined && found !== null && typeOf(found) === wanted;
    if (!fits(value, type) || (item && !value.every((found) => fits(found, item)))) {
      throw new TypeError(`${owner}: \`${name}\` must be of type ${item ? `list of ${item}s` : type}`);
    }
    options[name] = value;
  }
  return options;
}

/** @param {string} owner @param {Record<string, unknown>} values */
function requireTexts(owner, values) {
  for (const [name, value] of Object.entries(values)) {
    if (typeof value !== "string") throw new TypeError(`${owner}: \`${name}\` must be of type string`);
  }
}

/** What `number()`, `role()` and the like give. It is checked later, when its name is known. */
export class Member {
  /** @param {Scalar | "role" | "view"} type @param {Options} [options] @param {Interface} [seen] */
  constructor(type, options = {}, seen = undefined) {
    Object.assign(this, { type, options, seen });
  }
}

/** @param {string} owner @param {string} name @param {Member} member @returns {Field} */
function declareField(owner, name, member) {
  const label = `field \`${name}\` of \`${owner}\``;
  if (!(member instanceof Member) || member.type === "role" || member.type === "view") {
    throw new TypeError(`${label} must be made by flag(), number(), integer(), text(), object() or vector()`);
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

/** @param {string} label @param {unknown} value @param {Function} Class */
export function requireInstance(label, value, Class) {
  if (!(value instanceof Class)) throw new TypeError(`${label} must be of type ${Class.name}`);
}

/** What a class's `static declare(kind)` receives. Expressions see `self`, the roles and the own fields. */
export class Declaration {
  #kind;

  /** @param {Options} kind The `kind` record that it fills. */
  constructor(kind) {
    this.#kind = kind;
  }

  /** Another default for a field of an implemented interface. @param {string} field @param {string} value */
  default(field, value) {
    requireTexts(`field \`${field}\` of \`${this.#kind.name}\``, { default: value });
    this.#find("field", this.#kind.fields, field).default = value;
  }

  /** The words for a notice, a failure, or a refusal by `check`. @param {string} code @param {string} text */
  wording(code, text) {
    this.#kind.wordings.push(this.#wording(code, text));
  }

  /**
   * Refuses any plugin's verb, or with `*` every verb, on this object unless the condition holds.
   * @param {string} verb @param {Condition} condition
   */
  guard(verb, ...condition) {
    requireTexts(`a guard of \`${this.#kind.name}\``, { verb });
    this.#kind.guards.push({ verb, role: null, condition: this.#condition(condition) });
  }

  /**
   * A guard for when this object is in one role. It also sees the verb's roles and parameters.
   * @param {string} verb @param {string} role @param {Condition} condition
   */
  guardAs(verb, role, ...condition) {
    requireTexts(`a guard of \`${this.#kind.name}\``, { verb, role });
    this.#kind.guards.push({ verb, role, condition: this.#condition(condition) });
  }

  /** @param {string} name @param {Partial<Record<keyof GESTURE, string>>} [options] Expressions. */
  gesture(name, options = {}) {
    requireTexts(`a gesture of \`${this.#kind.name}\``, { name });
    this.#kind.gestures.push({ name, ...withDefaults(`gesture \`${name}\``, options, GESTURE), extras: [] });
  }

  /**
   * @param {string} name
   * @param {{ targets?: string[], reach?: string, within?: string, when?: Condition[], changes?: string[],
   *   parameters?: Record<string, Partial<Record<keyof PARAMETER, string>>>, sets?: Record<string, string>,
   *   checked?: boolean, approaches?: boolean }} [options]
   */
  verb(name, options = {}) {
    requireTexts(`a verb of \`${this.#kind.name}\``, { name });
    const label = `verb \`${name}\``;
    const { reach, within, parameters, sets, when, ...rest } = withDefaults(label, options, VERB);
    if (reach === null && "within" in options) throw new TypeError(`${label}: \`within\` needs \`reach\``);
    requireTexts(label, sets);
    const parameter = ([field, given]) => {
      const { min, max, ...others } = withDefaults(`parameter \`${field}\` of ${label}`, given, PARAMETER);
      return { ...others, name: field, minimum: min, maximum: max };
    };
    this.#relation.verbs.push({
      ...rest,
      name,
      doc: this.#kind.doc,
      reach: reach === null ? null : [reach, within],
      parameters: Object.entries(parameters).map(parameter),
      sets: Object.entries(sets),
      conditions: when.map((condition) => this.#condition(condition)),
      extras: [],
    });
  }

  /** Must hold for the relation to start, whoever starts it. @param {Condition} condition */
  requires(...condition) {
    this.#relation.requires.push(this.#condition(condition));
  }

  /** The host ends the relation when this stops holding. @param {Condition} condition */
  lastsWhile(...condition) {
    this.#relation.lastsWhile.push(this.#condition(condition));
  }

  /** The refusal when nothing fits. @param {string} role @param {string} code @param {string} text */
  lacking(role, code, text) {
    this.#find("role", this.#relation.roles, role).lacking = this.#wording(code, text);
  }

  /** The refusal when all are in use. @param {string} role @param {string} code @param {string} text */
  occupied(role, code, text) {
    this.#find("role", this.#relation.roles, role).occupied = this.#wording(code, text);
  }

  /** Gives the role `hand` the standard refusal for having none free. @param {string} owner Its role. */
  needsFreeHand(owner) {
    this.occupied("hand", "hands_full", `{${owner}}'s hands are full: {blockers}`);
  }

  /**
   * While the relation lasts, `carried` moves with `carrier`, and can be picked up from it.
   * @param {string} carried @param {string} carrier @param {Placement} placement
   */
  carries(carried, carrier, placement) {
    requireTexts(`the attachment of \`${this.#kind.name}\``, { carried, carrier });
    if (!["keep", "socket", "top"].includes(placement)) {
      throw new TypeError(`\`${this.#kind.name}\`: a placement is keep, socket or top, not \`${placement}\``);
    }
    this.#relation.attachment = { carried, carrier, placement, rigid: false };
  }

  /** The same, rigidly. @param {string} carried @param {string} carrier @param {Placement} placement */
  fastens(carried, carrier, placement) {
    this.carries(carried, carrier, placement);
    this.#relation.attachment.rigid = true;
  }

  /** The carrier is a resource, and what it carries lends its capacities to the humanoid. */
  lends() {
    this.#relation.lends = true;
  }

  /** Its first two roles mean the same either way round. */
  symmetric() {
    this.#relation.symmetric = true;
  }

  /** Content gives it to an object, which becomes an unbreakable relation over its own parts. */
  composite() {
    this.#relation.formation = { tag: "composite" };
  }

  /** A composite whose parts are resources, and which can make requests. */
  humanoid() {
    this.#relation.formation = { tag: "humanoid" };
  }

  /** The host keeps one for each connected component of a relation. @param {string} relation */
  spans(relation) {
    requireTexts(`\`${this.#kind.name}\``, { spans: relation });
    this.#relation.formation = { tag: "spans", val: relation };
  }

  /** @returns {Options} */
  get #relation() {
    if (this.#kind.relation) return this.#kind.relation;
    throw new TypeError(`\`${this.#kind.name}\` is a capacity, and declares what only a relation can`);
  }

  /** @param {string} noun @param {Options[]} among @param {string} name @returns {Options} */
  #find(noun, among, name) {
    const found = among.find((item) => item.name === name);
    if (!found) throw new TypeError(`\`${this.#kind.name}\` has no ${noun} \`${name}\``);
    return found;
  }

  /** @param {string} code @param {string} text @returns {Options} */
  #wording(code, text) {
    requireTexts(`wording \`${code}\` of \`${this.#kind.name}\``, { code, text });
    return { code, text };
  }

  /** @param {Condition} condition @returns {Options} */
  #condition([expression, code, text]) {
    requireTexts(`a condition of \`${this.#kind.name}\``, { expression });
    return { expression, otherwise: this.#wording(code, text) };
  }
}

/** A capacity's or a relation's class, with its `kind` record and where each column belongs. */
export class Kind {
  /** @type {{ name: string, seen: Interface, optional: boolean, list: boolean }[]} */
  views = [];
  /** @type {Field[]} */
  #publicFields = [];

  /** @param {any} Class @param {boolean} isRelation @param {Message[]} operations What all may send. */
  constructor(Class, isRelation, operations) {
    const name = Class.name.replace(/(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/g, "_").toLowerCase();
    const statics = {};
    // `for ... in` takes in what a base class declares. Names in capitals are the author's constants.
    for (const key in Class) if (key !== "name" && key !== key.toUpperCase()) statics[key] = Class[key];
    const own = withDefaults(`class \`${Class.name}\``, statics, KIND);
    if (isRelation !== (own.phrase !== null)) {
      throw new TypeError(`\`${name}\`: a relation needs a \`static phrase\`, and a capacity has none`);
    }
    for (const stray of Object.keys(new Class())) {
      throw new TypeError(`\`${stray}\` of \`${name}\` would not be kept: declare it in \`static fields\``);
    }
    for (const seen of own.implements) requireInstance(`all that \`${name}\` implements`, seen, Interface);
    for (const sent of own.sends) requireInstance(`all that \`${name}\` sends`, sent, Message);
    for (const [method, message] of Object.entries(own.handles)) {
      requireInstance(`what \`${name}\` handles with \`${method}\``, message, Message);
      if (!(method in Class.prototype)) throw new TypeError(`\`${name}\` has no method \`${method}\``);
    }
    for (const method of ["start", "step", "check", ...Object.keys(own.handles)]) {
      if (Class.prototype[method]?.constructor !== Function) {
        throw new TypeError(`\`${method}\` of \`${name}\` must be a plain method: nothing awaits it`);
      }
    }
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
    const names = [...this.record.fields, ...this.views].map((member) => member.name);
    for (const [position, member] of names.entries()) {
      if (names.indexOf(member) < position) throw new TypeError(`\`${name}\` has \`${member}\` twice`);
      admit(Class, member);
    }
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
    if (!this.record.relation) throw new TypeError(`${label}: only a relation has roles, so use view()`);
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
