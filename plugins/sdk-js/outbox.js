// Gathers the messages that a batch sends into columns.

import { ColumnWriter } from "./columns.js";
import { requireInstance } from "./options.js";
import { Message } from "./records.js";
import { checked } from "./scalars.js";

/**
 * @typedef {import("./storm.js").Id} Id
 * @typedef {import("./kinds.js").Kind | import("./nodes.js").NodeKind} Kind
 * @typedef {{ signature: number, rows: number[], order: number[], peers: Id[], arguments: any[] }} Messages
 */

/** All that one batch sends. */
export class Outbox {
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
