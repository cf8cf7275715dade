// Turns values into text, and holds what is printed until there is a host.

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
