// Sends edits to the server, one after another, and asks the author when a text editor has changed the same key.

import { button, element } from "../../classroom/page/player/controls.js";
import { board, ui, until, update, valueAt } from "./board.js";
import { ask, notify } from "./dialogs.js";

/** @import { NewValue, Path, Toml } from "./types.js" */
/** @typedef {{path: Path, to: NewValue, file?: string, was?: Toml}} Change */

export class Refusal extends Error {
  /** @param {{message?: string, clash?: number, theirs?: Toml}} answer */
  constructor(answer) {
    super(answer.message);
    this.answer = answer;
  }
}

/** @param {string} address @param {object | string} [body] A file or a text is sent as it is. @returns {Promise<Toml>} */
export async function request(address, body, method = body === undefined ? "GET" : "POST") {
  const isJson = typeof body === "object" && !(body instanceof Blob);
  const options = isJson ? { body: JSON.stringify(body), headers: { "content-type": "application/json" } } : { body };
  const response = await fetch(address, { method, ...options }).catch(() => null);
  if (!response) throw new Refusal({ message: "the studio cannot be reached" });
  const text = await response.text();
  const answer = response.headers.get("content-type")?.includes("json") ? JSON.parse(text) : { message: text };
  if (!response.ok) throw new Refusal(answer);
  return answer;
}

let queue = Promise.resolve(true);

/**
 * Runs an edit once the earlier ones are on the board. If it fails, the author can try it again, so nothing typed is lost.
 * @param {() => Promise<{revision: number} | undefined>} work @returns {Promise<boolean>} Whether it was saved.
 */
export function inTurn(work) {
  update({ saving: ui.saving + 1 });
  queue = queue.then(async () => {
    try {
      const answer = await work();
      await until(() => !answer || board.pack.revision >= answer.revision || !ui.isConnected);
      return answer !== undefined;
    } catch (error) {
      if (!(error instanceof Refusal)) reportError(error);
      notify(`Not saved: ${error instanceof Error ? error.message : error}.`, ["Try again", () => inTurn(work)], true);
      return false;
    } finally {
      update({ saving: ui.saving - 1 });
    }
  });
  return queue;
}

/** @param {object} edit */
export function send(edit) {
  return inTurn(() => request("edit", edit));
}

/** @param {Toml} value */
function shown(value) {
  return element("pre", { dir: "auto" }, typeof value === "string" ? value : (JSON.stringify(value, null, 1) ?? "").replace(/^null$/, "(nothing)"));
}

/** @param {string} label @param {Change[]} given */
async function patch(label, given) {
  const changes = given.map(({ file = board.pack.scenario, path, to, ...rest }) => ({ file, path, to, was: ("was" in rest ? rest.was : valueAt(path, file)) ?? null }));
  for (;;) {
    try {
      return await request("edit", { is: "patch", label, changes });
    } catch (error) {
      if (!(error instanceof Refusal) || error.answer.clash === undefined) throw error;
      const change = changes[error.answer.clash];
      const mine = typeof change.to === "object" && "value" in change.to ? shown(change.to.value) : element("p", {}, label);
      const isMine = await ask("This was also changed elsewhere", (close) => [
        element("p", {}, "The file now has:"), shown(error.answer.theirs), element("p", {}, "Your edit:"), mine,
        element("p.quiet", {}, "If you use yours, Undo brings the other back."),
        element("footer", {}, button("Keep the file's", () => close(false)), button("Use mine", () => close(true), { class: "primary" })),
      ]);
      if (!isMine) return undefined;
      change.was = error.answer.theirs;
    }
  }
}

/** `changes` is called in the edit's turn, so it sees the results of earlier edits. @param {string} label @param {() => Change[]} changes */
export function edit(label, changes) {
  return inTurn(() => patch(label, changes()));
}

/** A change that sets a key, or removes it if the value is null. @param {Path} path @param {Toml} value @param {string} [file] @returns {Change} */
export function setting(path, value, file) {
  return { path, to: { value: value ?? null }, file };
}

/** A key that a control shows. It remembers what the author saw, so that a later edit from elsewhere is not overwritten. */
export class Key {
  /** @param {Path} path @param {string} [file] */
  constructor(path, file) {
    this.path = path;
    this.file = file;
    this.value = valueAt(path, file);
    this.id = path.join(".");
  }

  /** @param {...string} keys */
  at(...keys) {
    return new Key([...this.path, ...keys], this.file);
  }

  /** @param {string} label @param {NewValue} to @param {() => Change[]} more */
  async save(label, to, more = () => []) {
    const isSaved = await edit(label, () => [{ path: this.path, file: this.file, was: this.value, to }, ...more()]);
    if (isSaved) this.value = valueAt(this.path, this.file);
    return isSaved;
  }

  /** @param {string} label @param {Toml} value */
  set(label, value) {
    return this.save(label, { value: value ?? null });
  }
}
