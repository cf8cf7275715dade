// The verbs, conditions, guards and wordings that a class declares.

import { requireTexts, withDefaults } from "./options.js";

/**
 * @typedef {import("./options.js").Options} Options
 * @typedef {[expression: string, code: string, text: string]} Condition
 * @typedef {"keep" | "socket" | "top"} Placement
 */

const VERB = {
  targets: [], reach: null, within: "actor.reach", parameters: {}, sets: {}, when: [[]], changes: [],
  checked: false, approaches: false, unlisted: false,
};
const PARAMETER = { default: null, min: null, max: null, drives: null };
const GESTURE = { by: null, at: null, using: null, when: null, beat: null };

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
   *   checked?: boolean, approaches?: boolean, unlisted?: boolean }} [options]
   */
  verb(name, options = {}) {
    requireTexts(`a verb of \`${this.#kind.name}\``, { name });
    const label = `verb \`${name}\``;
    const { reach, within, parameters, sets, when, unlisted, ...rest } = withDefaults(label, options, VERB);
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
      extras: unlisted ? [["unlisted", "true"]] : [],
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
    throw new TypeError(`\`${this.#kind.name}\` is no relation, and declares what only a relation can`);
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
