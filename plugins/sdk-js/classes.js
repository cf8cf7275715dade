// The checks that the classes of capacities, relations and nodes share.

import { requireInstance, withDefaults } from "./options.js";
import { Message } from "./records.js";
import { admit } from "./strict.js";

/** @typedef {import("./options.js").Options} Options */

/** @param {any} Class @param {string} name @param {Options} defaults @returns {Options} Its statics. */
export function readClass(Class, name, defaults) {
  const statics = {};
  // `for ... in` takes in what a base class declares. Names in capitals are the author's constants.
  for (const key in Class) if (key !== "name" && key !== key.toUpperCase()) statics[key] = Class[key];
  const own = withDefaults(`class \`${Class.name}\``, statics, defaults);
  for (const stray of Object.keys(new Class())) {
    throw new TypeError(`\`${stray}\` of \`${name}\` would not be kept: declare it in \`static fields\``);
  }
  for (const sent of own.sends) requireInstance(`all that \`${name}\` sends`, sent, Message);
  return own;
}

/** @param {any} Class @param {string} name @param {string[]} methods */
export function requireMethods(Class, name, methods) {
  for (const method of methods) {
    if (!(method in Class.prototype)) throw new TypeError(`\`${name}\` has no method \`${method}\``);
    if (Class.prototype[method]?.constructor !== Function) {
      throw new TypeError(`\`${method}\` of \`${name}\` must be a plain method: nothing awaits it`);
    }
  }
}

/** @param {any} Class @param {string} name @param {string[]} members */
export function admitMembers(Class, name, members) {
  for (const [position, member] of members.entries()) {
    if (members.indexOf(member) < position) throw new TypeError(`\`${name}\` has \`${member}\` twice`);
    admit(Class, member);
  }
}
