// The form of one step, and that of the whole procedure.

import { button, element } from "../../classroom/page/player/controls.js";
import { board, listOf, update, valueAt } from "./board.js";
import { GROUPS, groupKey, labelOf, outline, provides, roles, stepPath, stepWords, thingNamed } from "./course.js";
import { ask, chooseFiles } from "./dialogs.js";
import { findingCard, findingsAt, isChecked } from "./findings.js";
import { action, capitalised, choice, fold, freeName, list, listRow, matches, plain, quantity, row, searchable, textBox, textRow, tickRow, tool, words } from "./forms.js";
import { attach } from "./library.js";
import { pickThing, pickThings } from "./picker.js";
import { questionRows } from "./question.js";
import { Key, edit, setting } from "./saving.js";
import { sentenceList } from "./sentences.js";
import { nudgeStep, removeStep, withInner } from "./steps.js";
import { guessCards } from "./thing.js";

/** @import { Verb } from "./types.js" */

const KINDS = [["goal", "Brings something about"], ["do", "Checks or measures something"], ["ask", "Answers a question"], ["run", "Follows a standard procedure"], ["sequence", "Does a group of steps"]];
const ORDERS = [["sequence", "One after another"], ["flexible", "In any order that is possible"], ["any_order", "All open at once"], ["one_of", "Only one of them"]];
const TASK_KEYS = ["goal", "hold", "do", "times", "ask", "answer", "choices", "within", "tries", "run", "with", "flexible", ...GROUPS];

/** What the author has chosen for steps, where the file has nothing to show for it yet. @type {Map<string, string>} */
export const intended = new Map();

/** @param {string} id @param {string} chosen */
export function intend(id, chosen) {
  intended.set(id, chosen);
  update();
}

/** @param {Key} step @param {string} kind */
function changeKind(step, kind) {
  const text = step.value.ask ?? step.value.say;
  intend(step.id, kind);
  const kept = kind === "do" || kind === "goal" ? ["goal"] : [];
  const added = { say: kind === "ask" ? null : text, ...(kind === "ask" && { ask: text ?? "?" }), ...(kind === "sequence" && { sequence: [] }) };
  return edit("Change the kind of a step", () => [
    ...Object.entries(added).map(([key, value]) => setting([...step.path, key], value)),
    ...TASK_KEYS.filter((key) => !kept.includes(key) && !(key in added)).map((key) => setting([...step.path, key], null)),
  ]);
}

/** @param {Key} step @param {string} key */
function orderRow(step, key) {
  const choose = (/** @type {string} */ order) => edit("Change a group's order", () => {
    const next = order === "flexible" ? "sequence" : order;
    const steps = valueAt([...step.path, key]) ?? [];
    return [setting([...step.path, next], steps), setting([...step.path, "flexible"], order === "flexible" || null), ...(next === key ? [] : [setting([...step.path, key], null)])];
  });
  return row("Its steps are done", list(`${step.id} order`, ORDERS, step.value?.flexible ? "flexible" : key, choose));
}

/** @param {Key} key */
async function chooseAction(key) {
  const usable = board.vocabulary.verbs.filter((verb) => verb.needs.every((need) => board.things.some((thing) => provides(thing, need))));
  const verbs = usable.toSorted((one, other) => Number(other.is_observation) - Number(one.is_observation));
  /** @type {Verb | undefined} */
  const verb = await ask("What is done?", (close) => searchable("Search", (search) => verbs.filter((each) => matches(`${each.words} ${each.doc}`, search))
    .map((each) => () => choice(capitalised(each.words), plain(each.doc), () => close(each)))).parts, "aside");
  const targets = [];
  for (const need of verb?.needs ?? []) {
    const target = await pickThing(`${capitalised(verb?.words ?? "")}: which thing?`, (thing) => provides(thing, need));
    if (!target) return;
    targets.push(target.path);
  }
  if (verb) await key.set("Change what is done", [verb.name, ...targets].join(" "));
}

/** @param {Key} step */
function actionRows(step) {
  const [verb, ...targets] = String(step.value.do ?? "").split(/\s+/);
  const said = verb && [board.vocabulary.verbs.find((known) => known.name === verb)?.words ?? words(verb), ...targets.map(labelOf)].join(" ");
  return [
    row("The trainee must", button(said || "Choose…", () => chooseAction(step.at("do")), { class: "slot", "data-key": `${step.id} do` })),
    verb && row("While this is true", sentenceList(step.at("goal"), "While this is true")),
  ];
}

/** @param {Key} step */
function subProcedureRows(step) {
  const { procedures } = board.vocabulary;
  const chosen = procedures.find(({ name }) => name === step.value.run);
  const choose = (/** @type {string} */ name) => edit("Choose a standard procedure", () => [setting([...step.path, "run"], name || null), setting([...step.path, "with"], null)]);
  const argument = (/** @type {string} */ parameter) => {
    const key = step.at("with", parameter);
    const label = capitalised(words(parameter));
    const roleOf = (/** @type {string} */ name) => roles().find((role) => (valueAt(["procedure", "roles", role]) ?? role) === name);
    const pick = () => pickThing(`${label}?`).then((thing) => thing && key.set(`Change “${label}”`, roleOf(thing.name) ?? thing.path));
    const isThing = key.value === undefined || thingNamed(key.value) || roles().includes(key.value);
    const control = isThing ? button(key.value ? labelOf(key.value) : "Choose…", pick, { class: "slot", "data-key": key.id }) : textBox(key.id, key.value, (text) => key.set(`Change “${label}”`, text || null), { label });
    const typeIt = isThing && !key.value && textBox(`${key.id} value`, "", (text) => key.set(`Change “${label}”`, text), { placeholder: "or a value", label: `${label}, as a value` });
    return row(label, element(".buttons", {}, control, typeIt));
  };
  return [
    row("Which", list(`${step.id} run`, [["", "Choose…"], ...procedures.map(({ name }) => [name, capitalised(words(name))])], step.value.run ?? "", choose), plain(chosen?.doc ?? "")),
    chosen?.parameters.map(argument),
  ];
}

/** @param {Key} step */
function repeatRows(step) {
  const key = step.at("repeat");
  const stored = key.value === undefined ? "" : typeof key.value === "number" ? "times" : "until" in key.value ? "until" : "each";
  const form = stored || (intended.get(key.id) ?? "");
  const choose = (/** @type {string} */ chosen) => {
    intend(key.id, chosen);
    key.set("Change a repeat", chosen === "times" ? 2 : null);
  };
  const forms = [["", "Once"], ["times", "A number of times"], ["until", "Until something is true"], ...(stored === "each" ? [["each", "Once for each of some things or values"]] : [])];
  const items = key.at("in");
  const pick = async () => {
    const names = await pickThings("For each of", listOf(items.value));
    if (names?.length) items.set("Change a repeat", names.map((name) => thingNamed(name)?.path ?? name));
  };
  return [
    row("It is done", list(`${key.id} form`, forms, form, choose)),
    form === "times" && textRow("Times", key, { read: quantity("") }),
    form === "until" && sentenceList(key.at("until"), "Until"),
    form === "each" && (items.value ? button(listOf(items.value).map(labelOf).join(", "), pick, { class: "slot" }) : ["from", "to", "by"].map((end) => textRow(capitalised(end), key.at(end)))),
  ];
}

/** @param {string} label @param {Key} key @param {string} none @param {string} [help] */
function thingsRow(label, key, none, help) {
  const pick = async () => {
    const names = await pickThings(label, listOf(key.value), (thing) => !thing.owner || thing.is_loose);
    if (names) key.set(`Change “${label}”`, names.length > 0 ? names.map((name) => thingNamed(name)?.path ?? name) : null);
  };
  return row(label, button(listOf(key.value).map(labelOf).join(", ") || none, pick, { class: "slot", "data-key": key.id }), help);
}

/** @param {Key} step @param {string} name */
function keepRow(step, name) {
  const key = step.at("keep");
  const entries = outline();
  const later = entries.slice(entries.findIndex((entry) => entry.name === name) + withInner(name).length);
  const options = [["", "As its group says"], ["false", "No"], ["true", "To the end"], ...later.map((entry) => [entry.name, `Until step ${entry.number}: ${stepWords(entry.name)}`])];
  const choose = (/** @type {string} */ value) => key.set("Change how long a goal is kept", value === "true" || value === "false" ? value === "true" : value || null);
  return row("It must stay so", list(key.id, options, String(key.value ?? ""), choose), "Undoing it before then is a mistake.");
}

/** @param {Key} key */
function pictureRow(key) {
  const choose = async () => {
    const [file] = await chooseFiles("image/png,image/jpeg");
    const path = file && (await attach(file));
    if (path) await key.set("Add a picture", path);
  };
  return row("Picture", element(".buttons", {}, button(key.value?.split("/").at(-1) ?? "Choose a file…", choose, { class: "slot" }), key.value && tool("remove", "Remove the picture", () => key.set("Remove a picture", null))));
}

/** @param {string} name */
function showButton(name) {
  const isReached = isChecked() && board.check.reached?.includes(name);
  const reason = !isChecked() ? "Checking the earlier steps…" : "The earlier steps must work first.";
  return element(".field", {}, action("play", "Show it in the scene", () => update({ playing: { show: name } }), "primary", !isReached),
    element("small", {}, isReached ? "Do the work once, and Storm writes down what it changes." : reason));
}

/** @param {string} name */
export function stepForm(name) {
  const step = new Key(stepPath(name));
  const group = groupKey(name);
  const stored = group ? "sequence" : ["ask", "do", "run"].find((key) => key in step.value);
  const kind = stored ?? (["do", "run"].includes(intended.get(step.id) ?? "") ? (intended.get(step.id) ?? "") : "goal");
  const hasSteps = listOf(step.value[group ?? ""]).length > 0;
  return [
    element("header", {}, element("h2", {}, `${group ? "Group" : "Step"} ${outline().find((entry) => entry.name === name)?.number ?? ""}`),
      tool("up", "Move up", () => nudgeStep(name, -1)), tool("down", "Move down", () => nudgeStep(name, 1)), tool("remove", "Remove this step", () => removeStep(name))),
    findingsAt(step.path).filter((finding) => finding.tone !== "todo").map((finding) => findingCard(finding)),
    guessCards(board.pack.scenario, (path) => path[1] === "steps" && path[2] === name),
    kind === "ask" ? textRow("Question", step.at("ask"), { isLong: true }) : textRow(group ? "Heading" : "Instruction", step.at("say"), { isLong: true }),
    !hasSteps && row("The trainee", list(`${step.id} kind`, KINDS, kind, (chosen) => changeKind(step, chosen))),
    group && orderRow(step, group),
    group && !hasSteps && element("p.quiet", {}, "Drag steps onto this group, or type a new step below the outline."),
    (kind === "goal" || kind === "do") && showButton(name),
    kind === "goal" && row("It is done when", sentenceList(step.at("goal"), "It is done when")),
    kind === "do" && actionRows(step),
    kind === "ask" && questionRows(step),
    kind === "run" && subProcedureRows(step),
    element(".folds", {},
      fold("help", "Warning, hint and picture", () => [textRow("Warning", step.at("warning"), { isLong: true, help: "Trainees see it at this step, except in an assessment." }), textRow("Hint", step.at("hint"), { isLong: true }), pictureRow(step.at("picture"))]),
      fold("who", "Who, and with what", () => [listRow("Role", step.at("role"), [["", "Anybody"], ...roles().map((role) => [role, capitalised(labelOf(role))])]), thingsRow("Tools", step.at("tool"), "Any tool that works", "Using another tool is a mistake.")]),
      fold("when", "When, and how often", () => [
        row("Only if", sentenceList(step.at("when"), "Only if")), tickRow("It may be left out", step.at("optional")), repeatRows(step), keepRow(step, name),
        textRow("Time limit", step.at("time_limit"), { read: quantity("s"), placeholder: "None" }),
      ], "when" in step.value || "repeat" in step.value)),
  ];
}

function roleRows() {
  const key = new Key(["procedure", "roles"]);
  const people = board.things.filter((thing) => thing.is_person).map((thing) => [thing.name, capitalised(labelOf(thing.name))]);
  // Until there is a list, each person is a role, and steps may name those.
  const usual = () => (key.value ? [] : roles().filter((role) => outline().some(({ name }) => valueAt([...stepPath(name), "role"]) === role)).map((role) => setting([...key.path, role], role)));
  const free = people.find(([name]) => !Object.values(key.value ?? {}).includes(name))?.[0];
  const add = (/** @type {string} */ text) => text && edit("Add a role", () => [...usual(), setting([...key.path, freeName(text, (taken) => key.value?.[taken], "role")], free)]);
  return [
    Object.keys(key.value ?? {}).map((role) => element(".buttons", {}, listRow(capitalised(words(role)), key.at(role), people), tool("remove", `Remove the role ${words(role)}`, () => key.at(role).set("Remove a role", null)))),
    free ? row("A new role", textBox("new role", "", add, { placeholder: "Such as “inspector”" })) : element("small", {}, "Add another person to the scene for another role."),
  ];
}

export function procedureForm() {
  const procedure = new Key(["procedure"]);
  const pass = procedure.at("score", "pass");
  const percent = typeof pass.value === "number" ? `${Math.round(100 * pass.value)} %` : pass.value;
  return [
    element("h2", {}, "The whole procedure"),
    findingsAt(["procedure"]).filter((finding) => !["steps", "rules"].includes(finding.path[1])).map((finding) => findingCard(finding)),
    element("p.quiet", {}, "Click on a step to see the scene as that step begins."),
    outline().length > 0 && [
      orderRow(procedure, groupKey(null) ?? "sequence"),
      row("Pass mark", textBox(pass.id, percent, (text) => pass.set("Change the pass mark", text ? quantity("%")(text) : null), { placeholder: "80 %" })),
      textRow("Time limit", procedure.at("time_limit"), { read: quantity("min"), placeholder: "None" }),
      thingsRow("Free to use at any time", procedure.at("allows"), "Nothing", "Work on these is never out of order."),
      element("h3", {}, "Roles"), roleRows(),
    ],
  ];
}
