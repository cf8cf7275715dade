// Corrects what the importer has decided about a part. Each correction drafts the course again, so that the holes, the
// tools and the steps follow it.

import { button, element, textField } from "../../classroom/page/player/controls.js";
import { board, ui, update } from "./board.js";
import { labelOf, thingNamed } from "./course.js";
import { ask } from "./dialogs.js";
import { action, choice, list, row, words } from "./forms.js";
import { redraft } from "./importing.js";
import { pickThings } from "./picker.js";

/** @import { DraftedPart, ImportOptions } from "./types.js" */

const KINDS = [["none", "Not a fastener"], ["screw", "A bolt or a screw"], ["nut", "A nut"], ["washer", "A washer"], ["pin", "A pin"]];
const DRIVES = [["", "As it is drawn"], ["hex", "Hexagon head"], ["socket", "Hexagon socket"], ["slot", "Slot"], ["cross", "Cross"], ["torx", "Torx"]];

/** @param {DraftedPart} part */
function nameOf(part) {
  return `${board.import?.unit}.${part.name}`;
}

/** @param {?string} name */
export function draftedPart(name) {
  return board.import?.parts.find((part) => nameOf(part) === name);
}

/** @param {"whole" | "apart" | "join" | "fastener"} option */
function earlier(option) {
  return board.import?.options[option] ?? [];
}

/** Drafts again, and keeps the part selected. @param {DraftedPart} part @param {Partial<ImportOptions>} options */
async function decide({ node }, options) {
  await redraft(options, true);
  const same = board.import?.parts.find((part) => part.node === node);
  update({ thing: same ? nameOf(same) : (board.import?.unit ?? null) });
}

function bases() {
  return board.import?.parts.filter((part) => part.is_base) ?? [];
}

/** @param {DraftedPart[]} parts @param {boolean} isFixed */
function fix(parts, isFixed) {
  const others = bases().filter((base) => !parts.includes(base));
  return decide(parts[0], { fixed: [...others, ...(isFixed ? parts : [])].map((part) => part.node) });
}

/** @param {DraftedPart[]} parts */
function join(parts) {
  return decide(parts[0], { join: [...earlier("join"), parts.map((part) => part.node).join("+")] });
}

/** The joins that have made this part, also through other joins. @param {DraftedPart} part */
function joinsOf(part) {
  const [nodes, joins] = [new Set([part.node]), /** @type {string[]} */ ([])];
  for (const names of earlier("join").toReversed()) {
    if (!names.split("+").some((node) => nodes.has(node))) continue;
    joins.push(names);
    for (const node of names.split("+")) nodes.add(node);
  }
  return joins;
}

/** @param {DraftedPart} part */
function split(part) {
  const joins = joinsOf(part);
  if (joins.length > 0) return decide(part, { join: earlier("join").filter((names) => !joins.includes(names)) });
  return decide(part, { whole: earlier("whole").filter((name) => name !== part.whole), apart: [...earlier("apart"), part.whole ?? ""] });
}

/** @param {DraftedPart} part */
async function group(part) {
  const name = nameOf(part);
  const title = (/** @type {string} */ whole) => (whole.includes("#") ? "The sub-assembly that it is in" : `All of “${words(whole)}”`);
  /** @type {string | undefined} */
  const whole = part.within.length === 0 ? "" : await ask(`What is one part with ${labelOf(name)}?`, (close) => element(".choices", {},
    part.within.map((within) => choice(title(within), "Each sub-assembly of that name comes off as one part.", () => close(within))),
    choice("Parts that I choose", "You can also hold Shift, and click on them in the scene.", () => close(""))));
  if (whole) return decide(part, { whole: [...earlier("whole"), whole], apart: earlier("apart").filter((apart) => apart !== whole) });
  const chosen = whole === "" && (await pickThings(`What is one part with ${labelOf(name)}?`, [], (thing) => thing.name !== name && draftedPart(thing.name) !== undefined));
  if (chosen && chosen.length > 0) await join([part, ...chosen.flatMap((other) => draftedPart(other) ?? [])]);
}

/** @param {DraftedPart} part */
function detailsOf({ fastener }) {
  const [kind, ...rest] = fastener.split(",");
  const torque = rest.find((detail) => detail.endsWith("Nm")) ?? "";
  return { kind, thread: rest[0] ?? "", drive: rest.find((detail) => DRIVES.some(([drive]) => drive === detail)) ?? "", torque };
}

/** @param {DraftedPart} part */
async function designate(part) {
  const now = detailsOf(part);
  const copies = board.import?.parts.filter((other) => other.shape === part.shape) ?? [];
  const isOurs = (/** @type {string} */ option) => copies.some((copy) => option.startsWith(`${copy.node}=`));
  const hasOwnTorque = earlier("fastener").some((option) => isOurs(option) && option.endsWith("Nm"));
  let { kind, drive } = now;
  const thread = textField({ value: now.thread, placeholder: "As it is drawn" });
  const torque = textField({ value: hasOwnTorque ? parseFloat(now.torque) : "", placeholder: "The usual one for its thread", inputmode: "decimal" });
  const threaded = [row("Thread", thread, "Such as M8, M10x1.25 or 1/4-20."), row("Torque, in Nm", torque)];
  const driveRow = row("Its head", list("drive", DRIVES, drive, (value) => (drive = value)));
  const choose = (/** @type {string} */ value) => {
    kind = value;
    for (const field of threaded) field.hidden = !["screw", "nut"].includes(kind);
    driveRow.hidden = kind !== "screw";
  };
  choose(kind);
  const isConfirmed = await ask(`What is ${labelOf(nameOf(part))}?`, (close) => [
    row("It is", list("kind", KINDS, kind, choose)), threaded, driveRow,
    element("p.quiet", {}, `${copies.length > 1 ? `All ${copies.length} copies change alike. ` : ""}The holes, the tools and the drafted steps follow.`),
    element("footer", {}, button("Apply", () => close(true), { class: "primary" })),
  ]);
  if (!isConfirmed) return;
  const newtonMetres = torque.value.trim().replace(/\s*n[ ·.-]?m$/i, "");
  const details = threaded[0].hidden ? [] : [thread.value.trim(), kind === "screw" && drive, newtonMetres && `${newtonMetres} Nm`];
  await decide(part, { fastener: [...earlier("fastener").filter((option) => !isOurs(option)), `${part.node}=${[kind, ...details].filter(Boolean).join(",")}`] });
}

/** @param {DraftedPart} part */
export function partRows(part) {
  const { kind, thread, drive, torque } = detailsOf(part);
  const nameIn = (/** @type {string[][]} */ options, /** @type {string} */ value) => value && options.find(([known]) => known === value)?.[1];
  const summary = [nameIn(KINDS, kind), thread, nameIn(DRIVES, drive)?.toLowerCase(), torque].filter(Boolean).join(", ");
  const isStuck = !part.is_base && !thingNamed(nameOf(part))?.is_loose;
  const isLastBase = part.is_base && bases().length === 1;
  const staying = list("stays", [["", isStuck ? "Cannot be freed" : "Comes off"], ["fixed", "Stays fixed"]], part.is_base ? "fixed" : "", (value) => fix([part], value !== ""));
  staying.disabled = isLastBase;
  return [
    row("Fastener", button(summary, () => designate(part), { class: "slot", "data-key": "fastener" })),
    row("In the job, it", staying, isLastBase ? "Something must stay. Fix another part first, to let this one come off." : undefined),
    element(".buttons", {}, action("group", "Group into one part", () => group(part)), (part.whole || joinsOf(part).length > 0) && button("Split it up", () => split(part))),
  ];
}

/** Adds a part to the selection or takes it out, if `adds`. Otherwise the thing alone is selected. @param {?string} name @param {boolean} adds */
export function select(name, adds) {
  if (!adds || name === null || !draftedPart(ui.thing) || !draftedPart(name)) return update({ thing: name });
  const all = [ui.thing ?? "", ...ui.others];
  const [thing = null, ...others] = all.includes(name) ? all.filter((other) => other !== name) : [...all, name];
  update({ thing, others });
}

export function selectionForm() {
  const parts = [ui.thing, ...ui.others].flatMap((name) => draftedPart(name) ?? []);
  return [
    element("h2", {}, `${parts.length} parts`),
    element("p", { dir: "auto" }, parts.map((part) => labelOf(nameOf(part))).join(", ")),
    element(".stack", {}, action("group", "Group into one part", () => join(parts), "primary"), button("Keep them fixed", () => fix(parts, true))),
    element("p.quiet", {}, "A group comes off as one, and has the name of its first part."),
  ];
}
