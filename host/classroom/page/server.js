// The trainer's routes, and the words that they supply.

/** The server gives up on an attempt that does not answer before this. */
const ORDER_PATIENCE_MS = 40_000;

/** An answer of the server's, in the page's language. The browser's own errors are in the browser's. */
class Refusal extends Error {}

/** @param {string} path */
export function address(path) {
  return `${location.pathname}/${path}`;
}

/** @param {string} path @param {RequestInit} [options] */
export async function ask(path, options) {
  const response = await fetch(address(path), options);
  if (response.ok) return response.json();
  const refusal = await response.json().catch(() => ({}));
  throw new Refusal(refusal.message ?? say("server-error", { count: response.status }));
}

/** The page has no words until this comes, so it keeps asking. */
async function askForSetup() {
  for (;;) {
    try {
      return await ask("setup", { signal: AbortSignal.timeout(ORDER_PATIENCE_MS) });
    } catch {
      await new Promise((resolve) => setTimeout(resolve, 1000));
    }
  }
}

export const setup = await askForSetup();

/** @param {string} id @param {Record<string, unknown>} values */
export function say(id, values = {}) {
  return setup.texts[id].replace(/\{(\w+)\}/g, (_, name) => values[name]);
}

/** It is refused with an error that says why. @param {Record<string, unknown>} body */
export async function order(body) {
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  try {
    await ask("orders", { ...options, signal: AbortSignal.timeout(ORDER_PATIENCE_MS) });
  } catch (error) {
    throw error instanceof Refusal ? error : new Error(say("unanswered"));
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
