// Objects that refuse a name which they were not given.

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
export function admit(Class, name) {
  if (name in Class.prototype && Class.prototype[name] !== undefined) {
    throw new TypeError(`\`${Class.name}\` has both a field and a method named \`${name}\``);
  }
  Object.defineProperty(Class.prototype, name, { value: undefined, writable: true });
}
