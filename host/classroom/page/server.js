// The trainer's routes, and the words that they supply.

/** @param {string} path */
export function address(path) {
  return `${location.pathname}/${path}`;
}

/** @param {string} path @param {RequestInit} [options] */
export async function ask(path, options) {
  const response = await fetch(address(path), options);
  const body = await response.json().catch(() => ({ message: `${response.status} ${response.statusText}` }));
  if (!response.ok) throw new Error(body.message);
  return body;
}

export const setup = await ask("setup");

/** @param {string} id @param {Record<string, unknown>} values */
export function say(id, values = {}) {
  return setup.texts[id].replace(/\{(\w+)\}/g, (_, name) => values[name]);
}

/** It is refused with an error that says why. @param {Record<string, unknown>} body */
export async function order(body) {
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  try {
    await ask("orders", options);
  } catch (error) {
    throw error instanceof TypeError ? new Error(say("unreachable")) : error;
  }
  dispatchEvent(new Event("ordered"));
}

/** One that the server no longer has is known only by its name. @param {string} name */
export function scenarioNamed(name) {
  return setup.scenarios.find((own) => own.name === name) ?? { name, title: name, roles: [], faults: [] };
}

/** @param {{name: string, label: string}[]} options @param {string} name */
export function labelOf(options, name) {
  return options.find((own) => own.name === name)?.label ?? name;
}
