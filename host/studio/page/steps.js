// Adds, moves and removes steps. A step is an entry of `procedure.steps`, which one group's list names.

import { listOf, ui, update, valueAt } from "./board.js";
import { childrenOf, groupKey, outline, stepPath } from "./course.js";
import { freeName } from "./forms.js";
import { edit, setting } from "./saving.js";

/** @import { Change } from "./saving.js" */
/** @import { Toml, WrittenStep } from "./types.js" */

/** @param {?string} group @param {string[]} names */
function listing(group, names) {
  return setting([...stepPath(group), groupKey(group) ?? "sequence"], names);
}

/** @param {string} name */
function parentOf(name) {
  return outline().find((entry) => entry.name === name)?.parent ?? null;
}

/** A step and every step within it. @param {string} name */
export function withInner(name) {
  const entries = outline();
  const number = entries.find((entry) => entry.name === name)?.number;
  return entries.filter((entry) => entry.name === name || entry.number.startsWith(`${number}.`)).map((entry) => entry.name);
}

/** New steps go into the selected group, or after the selected step, or else at the end. @param {string[]} names @returns {Change} */
function inserting(names) {
  const selected = outline().some((entry) => entry.name === ui.step) ? ui.step : null;
  const group = selected === null || groupKey(selected) ? selected : parentOf(selected);
  const siblings = childrenOf(group);
  return listing(group, siblings.toSpliced(group === selected ? siblings.length : siblings.indexOf(selected ?? "") + 1, 0, ...names));
}

/** @param {string} name @param {Record<string, Toml>} keys */
function defining(name, keys) {
  return Object.entries(keys).filter(([, value]) => value !== null).map(([key, value]) => setting([...stepPath(name), key], value));
}

/** @param {string} label @param {Record<string, Toml>} keys */
export async function addStep(label, keys) {
  let name = "";
  await edit(label, () => {
    name = freeName(keys.say ?? keys.ask, (taken) => valueAt(stepPath(taken)), "step");
    return [inserting([name]), ...defining(name, keys)];
  });
  update({ step: name });
}

/** Whatever names a removed step lets go of it. @param {string[]} removed @returns {Change[]} */
function removing(removed) {
  const kept = outline().filter(({ name }) => !removed.includes(name) && removed.includes(valueAt([...stepPath(name), "keep"])));
  const rules = Object.keys(valueAt(["procedure", "rules"]) ?? {}).map((name) => ["procedure", "rules", name, "during"]);
  const narrowed = rules.filter((path) => listOf(valueAt(path)).some((name) => removed.includes(name))).map((path) => {
    const rest = listOf(valueAt(path)).filter((name) => !removed.includes(name));
    return setting(path, rest.length > 0 ? rest : null);
  });
  return [...removed.map((name) => setting(stepPath(name), null)), ...kept.map(({ name }) => setting([...stepPath(name), "keep"], null)), ...narrowed];
}

/** @param {string} name */
export async function removeStep(name) {
  await edit("Remove a step", () => [listing(parentOf(name), childrenOf(parentOf(name)).filter((other) => other !== name)), ...removing(withInner(name))]);
  update({ step: null });
}

/** @param {WrittenStep[]} written @param {boolean} replacesAll */
export async function addWritten(written, replacesAll) {
  /** @type {string[]} */
  const names = [];
  await edit(`Add ${written.length} steps`, () => {
    names.length = 0;
    for (const { say } of written) names.push(freeName(say, (taken) => valueAt(stepPath(taken)) || names.includes(taken), "step"));
    const within = (/** @type {number} */ parent) => {
      const depth = parent < 0 ? 0 : written[parent].depth + 1;
      const end = written.findIndex((step, index) => index > parent && step.depth < depth);
      return names.filter((_, index) => index > parent && (end < 0 || index < end) && written[index].depth === depth);
    };
    const steps = written.flatMap(({ say, warning, hint }, index) => defining(names[index], { say, warning, hint, sequence: within(index).length > 0 ? within(index) : null }));
    return replacesAll ? [listing(null, within(-1)), ...removing(outline().map((entry) => entry.name)), ...steps] : [inserting(within(-1)), ...steps];
  });
  update({ step: names.find((name) => !groupKey(name)) ?? null });
}

/** @param {string} name @param {string} target @param {"before" | "after" | "into"} where */
export function moveStep(name, target, where) {
  return edit("Move a step", () => {
    if (withInner(name).includes(target)) return [];
    const [from, to] = [parentOf(name), where === "into" ? target : parentOf(target)];
    const without = (/** @type {?string} */ group) => childrenOf(group).filter((other) => other !== name);
    const place = where === "into" ? 0 : without(to).indexOf(target) + Number(where === "after");
    return [listing(to, without(to).toSpliced(place, 0, name)), ...(from === to ? [] : [listing(from, without(from))])];
  });
}

/** Moves a step one line up or down the outline, into and out of groups. @param {string} name @param {-1 | 1} way */
export function nudgeStep(name, way) {
  const parent = parentOf(name);
  const siblings = childrenOf(parent);
  const neighbour = siblings[siblings.indexOf(name) + way];
  const side = way < 0 ? "before" : "after";
  if (!neighbour) return parent !== null && moveStep(name, parent, side);
  const last = childrenOf(neighbour).at(-1);
  if (!groupKey(neighbour)) return moveStep(name, neighbour, side);
  return way < 0 && last ? moveStep(name, last, "after") : moveStep(name, neighbour, "into");
}
