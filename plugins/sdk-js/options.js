// Checks the options and arguments that a plugin hands to the SDK.

/** @typedef {Record<string, any>} Options */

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
export function requireTexts(owner, values) {
  for (const [name, value] of Object.entries(values)) {
    if (typeof value !== "string") throw new TypeError(`${owner}: \`${name}\` must be of type string`);
  }
}

/** @param {string} label @param {unknown} value @param {Function} Class */
export function requireInstance(label, value, Class) {
  if (!(value instanceof Class)) throw new TypeError(`${label} must be of type ${Class.name}`);
}
