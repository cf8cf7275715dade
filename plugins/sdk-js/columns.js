// Converts between one field's column and its values.

import { SCALARS, refuseValue } from "./scalars.js";

/**
 * @typedef {import("./records.js").Field} Field
 * @typedef {{ cells: { tag: string, val: any }, ends: number[] | null }} Column
 */

/** @template {{ slice: Function }} Items @param {Items} items @param {number[]} ends @returns {Items[]} */
export function split(items, ends) {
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
export class ColumnWriter {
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
export function fill(records, fields, columns) {
  fields.forEach((field, position) => {
    const [name, values] = [field.name, readColumn(field, columns[position])];
    for (let row = 0; row < records.length; row++) records[row][name] = values[row];
  });
}
