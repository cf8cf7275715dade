// Which values each type of field admits.

import { show } from "./output.js";
import { NONE } from "./storm.js";

/** @typedef {"flag" | "number" | "integer" | "text" | "object" | "vector"} Scalar */

/** @param {unknown} value @returns {boolean} */
export const isNumber = (value) => typeof value === "number";

/** @type {Record<Scalar, { noun: string, zero: unknown, admits: (value: any) => boolean }>} */
export const SCALARS = {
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
export function refuseValue(label, noun, value) {
  const shown = typeof value === "string" ? `"${value}"` : show(value);
  throw new TypeError(`${label} must be ${noun}, not ${shown}`);
}

/** @template Value @param {string} name @param {Scalar} scalar @param {Value} value @returns {Value} */
export function checked(name, scalar, value) {
  return SCALARS[scalar].admits(value) ? value : refuseValue(`\`${name}\``, SCALARS[scalar].noun, value);
}
