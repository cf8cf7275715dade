// Asks which thing or things are meant.

import { button, element } from "../../classroom/page/player/controls.js";
import { board } from "./board.js";
import { exampleOf, inOrderOfLabels, labelOf, provides, readableFields, thingNamed } from "./course.js";
import { ask } from "./dialogs.js";
import { choice, list, matches, searchable, tick, words } from "./forms.js";
import { highlight } from "./viewport.js";

/** @import { Subject, Thing } from "./types.js" */

/** A person's hands and a part that does nothing are seldom meant, so they come last. @param {(thing: Thing) => boolean} fits @param {string} search */
function candidates(fits, search) {
  const rank = (/** @type {Thing} */ thing) => (thingNamed(thing.owner)?.is_person || thing.capacities.length === 0 ? 2 : Number(thing.owner !== null && !thing.is_loose));
  const needs = [...new Set(board.vocabulary.relations.flatMap(({ roles }) => roles.map((role) => role.needs)))].filter((need) => need !== "object");
  // A part such as another's way out only holds data.
  const isReal = (/** @type {Thing} */ thing) => !thing.owner || thing.is_drawn || needs.some((need) => provides(thing, need));
  const found = board.things.filter((thing) => fits(thing) && isReal(thing) && matches(`${labelOf(thing.name)} ${thing.lineage[0] ?? ""}`, search));
  return inOrderOfLabels(found).sort((one, other) => rank(one) - rank(other));
}

/** @param {HTMLElement} control @param {Thing} thing */
function pointing(control, thing) {
  control.dataset.thing = thing.name;
  for (const name of ["pointerenter", "focusin"]) control.addEventListener(name, () => highlight(thing.name));
  return control;
}

/** @param {string} title @param {(thing: Thing) => boolean} fits @returns {Promise<Thing | undefined>} */
export function pickThing(title, fits = () => true) {
  return ask(title, (close) => {
    const row = (/** @type {Thing} */ thing) => () => pointing(choice(labelOf(thing.name), thing.owner ? `in ${labelOf(thing.owner)}` : "", () => close(thing)), thing);
    return searchable("Search", (search) => candidates(fits, search).map(row)).parts;
  }, "aside");
}

/** @param {(thing: Thing) => boolean} fits @param {Set<string>} chosen @param {() => void} changed */
function tickList(fits, chosen, changed) {
  const row = (/** @type {Thing} */ thing) => () => pointing(tick(thing.name, labelOf(thing.name), chosen.has(thing.name), (isTicked) => {
    chosen[isTicked ? "add" : "delete"](thing.name);
    changed();
  }), thing);
  return searchable("Search", (search) => candidates((thing) => fits(thing) || chosen.has(thing.name), search).map(row)).parts;
}

/** @param {string} title @param {string[]} names @param {(thing: Thing) => boolean} fits @returns {Promise<string[] | undefined>} */
export function pickThings(title, names, fits = () => true) {
  const chosen = new Set(names);
  return ask(title, (close) => [tickList(fits, chosen, () => {}), element("footer", {}, button("OK", () => close([...chosen]), { class: "primary" }))], "aside");
}

/** @param {Subject} subject */
export function subjectWords(subject) {
  if (subject.is === "anything") return "anything";
  if (subject.is === "one") return labelOf(subject.name);
  if ("names" in subject) {
    const labels = subject.names.map(labelOf);
    return `${subject.is === "each_of" ? "each" : "any"} of ${labels.length > 4 ? `${labels.slice(0, 3).join(", ")} and ${labels.length - 3} more` : labels.join(", ")}`;
  }
  const flags = subject.is === "any" ? subject.flags.map(([flag, isSet]) => `${isSet ? "" : "not "}${words(flag)} `) : [];
  return `${subject.is} ${flags.join("")}${kindWords(subject.kind)}`;
}

/** An imported type's name starts with its unit's, which says nothing here. @param {string} kind */
function kindWords(kind) {
  const unit = board.things.find((thing) => !thing.owner && kind.startsWith(`${thing.lineage[0]}_`) && board.things.some((part) => part.owner === thing.name && part.lineage[0] === kind));
  return words(unit ? kind.slice(unit.lineage[0].length + 1) : kind);
}

/** @param {Subject} subject @param {(thing: Thing) => boolean} fits @param {boolean} mayBeAnything @returns {Promise<Subject | undefined>} */
export function pickSubject(subject, fits, mayBeAnything) {
  const chosen = new Set(subject.is === "one" ? [subject.name] : "names" in subject ? subject.names : []);
  const kinds = [...new Set(board.things.filter(fits).flatMap((thing) => thing.lineage.slice(0, 2)))].filter((kind) => kind !== "thing");
  let mode = subject.is === "one" || subject.is === "anything" ? "each_of" : subject.is;
  let kind = "kind" in subject ? subject.kind : (exampleOf(subject)?.lineage[0] ?? kinds[0]);
  const flags = new Map(subject.is === "any" ? subject.flags : []);
  /** @returns {Subject | undefined} */
  const result = () => {
    if (mode === "any") return { is: "any", kind, flags: [...flags] };
    if (mode === "every") return { is: "every", kind };
    const names = [...chosen];
    return names.length > 1 ? { is: mode === "any_of" ? mode : "each_of", names } : names.map((name) => /** @type {Subject} */ ({ is: "one", name }))[0];
  };
  return ask("Which?", (close) => {
    const area = element(".stack.fill");
    const accept = /** @type {HTMLButtonElement} */ (button("OK", () => close(result()), { class: "primary" }));
    const check = () => void (accept.disabled = !result());
    const flagRow = (/** @type {string} */ flag) => list(flag, [["", `${words(flag)} or not`], ["true", words(flag)], ["false", `not ${words(flag)}`]], String(flags.get(flag) ?? ""),
      (value) => (value ? flags.set(flag, value === "true") : flags.delete(flag)), words(flag));
    const draw = () => {
      const ofKind = readableFields(exampleOf({ is: "every", kind })).filter(([, field]) => field.scalar === "flag" && !field.is_list && mode === "any");
      const chooseKind = (/** @type {string} */ value) => {
        kind = value;
        flags.clear();
        draw();
      };
      const byKind = () => [list("kind", kinds.map((name) => [name, kindWords(name)]), kind, chooseKind, "Kind"), ...ofKind.map(([flag]) => flagRow(flag))];
      area.replaceChildren(...(mode.endsWith("_of") ? tickList(fits, chosen, check) : byKind()));
      check();
    };
    const modes = [["each_of", "This, or each of these"], ["any_of", "At least one of these"], ...(kinds.length > 0 ? [["any", "Any one of a kind"], ["every", "Every one of a kind"]] : [])];
    draw();
    const chooseMode = (/** @type {string} */ value) => {
      mode = /** @type {typeof mode} */ (value);
      draw();
    };
    return [list("mode", modes, mode, chooseMode, "How many"), area, element("footer", {}, mayBeAnything && button("Anything", () => close({ is: "anything" })), accept)];
  }, "aside");
}
