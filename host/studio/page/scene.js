// The tree of things, and the form of the course as a whole.

import { button, element, textField } from "../../classroom/page/player/controls.js";
import { board, ui, update, valueAt } from "./board.js";
import { definitionOf, inOrderOfLabels, labelOf, thingNamed } from "./course.js";
import { findingCard, findings, findingsAt, mark } from "./findings.js";
import { action, matches, redraw, row, textRow, tool } from "./forms.js";
import { chooseExample, chooseModel, importOptions } from "./importing.js";
import { openLibrary } from "./library.js";
import { select } from "./parts.js";
import { Key } from "./saving.js";
import { sentenceList } from "./sentences.js";
import { guessCards } from "./thing.js";
import { highlight, zoomTo } from "./viewport.js";

/** @import { Thing } from "./types.js" */

const ROWS_AT_MOST = 600;

/** @type {Set<string>} */
const unfolded = new Set();
const search = textField({ type: "search", placeholder: "Find a thing", "aria-label": "Find a thing", input: () => update() });
const tree = element(".rows", { role: "list", "aria-label": "Things" });
export const scenePanel = element(".panel", {},
  element(".tools", {}, action("add", "Add a thing", openLibrary, "primary"), action("upload", "Import CAD", chooseModel)),
  search, tree);

/** A part that is not drawn, such as a seat, is only listed when it is searched for. @param {Thing} thing */
function isListed(thing) {
  const owner = thingNamed(thing.owner);
  return !owner || (!owner.is_person && (thing.is_loose || thing.is_drawn));
}

/** @param {Thing} thing @param {Map<?string, Thing[]>} parts @param {number} depth @returns {(() => HTMLElement)[]} */
function rows(thing, parts, depth) {
  const inner = parts.get(thing.name) ?? [];
  const isOpen = unfolded.has(thing.name) || ui.thing?.startsWith(`${thing.name}.`);
  const toggle = () => {
    unfolded[isOpen ? "delete" : "add"](thing.name);
    update(isOpen && ui.thing?.startsWith(`${thing.name}.`) ? { thing: thing.name } : {});
  };
  const build = () => {
    const home = board.course.errors.length > 0 ? definitionOf(thing) : null;
    const attributes = { class: "entry", dir: "auto", "data-key": thing.name, "data-thing": thing.name, pointerenter: () => highlight(thing.name), dblclick: () => zoomTo(thing.name) };
    const click = (/** @type {MouseEvent} */ event) => select(thing.name, event.shiftKey || event.ctrlKey || event.metaKey);
    const made = element(".row", { role: "listitem", "aria-current": [ui.thing, ...ui.others].includes(thing.name) && "true" },
      inner.length > 0 ? tool("down", `${isOpen ? "Fold" : "Unfold"} ${labelOf(thing.name)}`, toggle) : element("span.gap"),
      element("button", { type: "button", click, ...attributes }, labelOf(thing.name)), home && mark(findingsAt(home.path, home.file)));
    made.classList.toggle("is-folded", !isOpen);
    made.style.setProperty("--depth", String(depth));
    return made;
  };
  return [build, ...(isOpen ? inner.flatMap((part) => rows(part, parts, depth + 1)) : [])];
}

export function drawScenePanel() {
  redraw(tree, [board.things, board[`file:${board.pack.scenario}`], ui.thing, ui.others.join(), findings(), search.value, [...unfolded].join()], () => {
    /** @type {Map<?string, Thing[]>} */
    const parts = new Map();
    // An object that has an error, or is not loaded yet, is not among the things, and must still be reached.
    const broken = Object.keys(valueAt(["objects"]) ?? {}).filter((name) => !thingNamed(name) && !valueAt(["objects", name, "count"]));
    const wanted = search.value.trim();
    for (const thing of inOrderOfLabels([...board.things, ...broken.map(placeholder)])) {
      const owner = wanted ? null : thing.owner;
      if (!parts.has(owner)) parts.set(owner, []);
      if (wanted ? matches(labelOf(thing.name), wanted) : isListed(thing)) parts.get(owner)?.push(thing);
    }
    const all = (parts.get(null) ?? []).sort((one, other) => Number(isListed(other)) - Number(isListed(one))).flatMap((thing) => rows(thing, parts, 0));
    return [all.slice(0, ROWS_AT_MOST).map((build) => build()), all.length > ROWS_AT_MOST && element("p.quiet", {}, `${all.length - ROWS_AT_MOST} more. Search to narrow the list.`)];
  });
}

/** @param {string} name @returns {Thing} */
export function placeholder(name) {
  return { name, path: name, label: name, owner: null, lineage: [], capacities: [], is_person: false, is_loose: false, is_drawn: false };
}

export function courseForm() {
  const isBare = !valueAt(["procedure"]) && !board.import;
  const start = element(".start", {},
    element("p", {}, "Drop a STEP or glTF file on this page, and Storm drafts a strip-down from it. Or add things from the library, and then write the steps."),
    action("upload", "Import a CAD file", chooseModel, "primary"), button("Copy an example", chooseExample));
  const guesses = board.pack.files.flatMap((file) => guessCards(file, () => true));
  return [
    element("h2", {}, "The course"),
    isBare && start,
    textRow("Title", new Key(["title"])),
    textRow("What it is about", new Key(["about"]), { isLong: true, help: "Trainees read this before they start." }),
    findingsAt(["start"]).map((finding) => findingCard(finding)),
    row("At the start", sentenceList(new Key(["start"]), "At the start", "relations"), "What is fitted, screwed or held before the work begins."),
    board.import && row("The imported model", element(".stack", {}, guesses, button("Import options", importOptions))),
    !isBare && button("Copy an example into this pack", chooseExample, { class: "link" }),
  ];
}
