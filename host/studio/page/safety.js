// Safety rules, and the hidden faults that a trainee has to find.

import { button, element } from "../../classroom/page/player/controls.js";
import { board, listOf, startsWith, ui, update, valueAt } from "./board.js";
import { outline, stepWords } from "./course.js";
import { findingCard, findings, findingsAt, mark } from "./findings.js";
import { action, capitalised, fold, freeName, list, listRow, redraw, row, textBox, textRow, tick, tickRow, tool, words } from "./forms.js";
import { Key, edit, setting } from "./saving.js";
import { sentenceList } from "./sentences.js";
import { intend, intended } from "./step.js";

/** @import { Path } from "./types.js" */

const RULES = ["procedure", "rules"];
const FAULTS = ["faults"];
const BROKEN = "A safety rule was broken";
const SEVERITIES = [["minor", "Minor: a small deduction"], ["", "Serious: a large deduction"], ["critical", "Critical: the attempt fails"]];

export const safetyPanel = element(".panel.scrolls");

/** @param {Path} collection */
function namesIn(collection) {
  return Object.keys(valueAt(collection) ?? {});
}

async function addRule() {
  const path = [...RULES, freeName("rule", (taken) => valueAt([...RULES, taken]), "rule")];
  if (await edit("Add a rule", () => [setting([...path, "say"], `${BROKEN}.`)])) update({ safety: path });
}

/** With one fault alone, every trainee would meet it, so the first comes with a sound machine. */
async function addFault() {
  const path = [...FAULTS, freeName("fault", (taken) => valueAt([...FAULTS, taken]), "fault")];
  const entry = (/** @type {Path} */ at, /** @type {string} */ label) => Object.entries({ label, effects: [], drawn: true }).map(([key, value]) => setting([...at, key], value));
  if (await edit("Add a fault", () => [...(namesIn(FAULTS).length === 0 ? entry([...FAULTS, "sound"], "Nothing is wrong") : []), ...entry(path, "A new fault")])) update({ safety: path });
}

/** @param {Path} path */
function titleOf(path) {
  const entry = valueAt(path);
  return String(entry.label ?? entry.warning ?? entry.say ?? capitalised(words(path.at(-1) ?? "")));
}

export function drawSafetyPanel() {
  const rows = (/** @type {Path} */ collection) => element(".rows", { role: "list" }, namesIn(collection).map((name) => {
    const path = [...collection, name];
    return element(".row", { role: "listitem", "aria-current": ui.safety !== null && startsWith(ui.safety, path) && "true" },
      button(titleOf(path), () => update({ safety: path }), { class: "entry", dir: "auto", "data-key": path.join() }), mark(findingsAt(path)));
  }));
  redraw(safetyPanel, [board[`file:${board.pack.scenario}`], findings(), ui.safety], () => [
    element("h3", {}, "Safety rules"), element("small", {}, outline().length > 0 ? "They are watched all through the job." : "Write the steps first, and then the rules that go with them."),
    rows(RULES), action("add", "Add a rule", addRule, "", outline().length === 0),
    element("h3", {}, "Hidden faults"), element("small", {}, "Each trainee gets one of them, and has to find out which."),
    rows(FAULTS), action("add", "Add a fault", addFault),
  ]);
}

/** @param {Key} rule */
function ruleRows(rule) {
  const kind = ["never", "always"].find((key) => key in rule.value) ?? intended.get(rule.id) ?? "never";
  const turn = (/** @type {string} */ other) => {
    intend(rule.id, other);
    edit("Change a rule", () => [setting([...rule.path, other], rule.value[kind]), setting([...rule.path, kind], null)]);
  };
  const [during, warning, say] = ["during", "warning", "say"].map((key) => rule.at(key));
  // Until the author words the breach, it quotes the rule.
  const breach = (/** @type {string | undefined} */ text) => (text ? `${BROKEN}: “${text}”` : `${BROKEN}.`);
  const reword = (/** @type {string} */ text) => {
    const isUnworded = [breach(warning.value), breach("")].includes(valueAt(say.path));
    return warning.save("Word a rule", { value: text || null }, () => (isUnworded ? [setting(say.path, breach(text))] : []));
  };
  const limit = (/** @type {string} */ name, /** @type {boolean} */ isTicked) => edit("Change when a rule applies", () => {
    const names = [...listOf(valueAt(during.path)).filter((other) => other !== name), ...(isTicked ? [name] : [])];
    return [setting(during.path, names.length > 0 ? names : null)];
  });
  return [
    row("The rule, in words", textBox(warning.id, warning.value, reword, { isLong: true, placeholder: "Never open the machine before it is locked out." }), "Films and manuals give it before the steps where it matters."),
    list(`${rule.id} kind`, [["never", "This must never happen"], ["always", "This must always be so"]], kind, turn, "Kind of rule"),
    sentenceList(rule.at(kind), "The rule"),
    textRow("When it is broken, say", say, { isLong: true }),
    rule.value.severity === "serious" ? listRow("How grave it is", rule.at("severity"), SEVERITIES.map(([value, text]) => [value || "serious", text])) : listRow("How grave it is", rule.at("severity"), SEVERITIES),
    element(".folds", {}, fold("during", "Only during some steps", () => outline().map(({ name, number }) => tick(`${during.id} ${name}`, `${number} ${stepWords(name)}`, listOf(during.value).includes(name), (isTicked) => limit(name, isTicked))), "during" in rule.value)),
  ];
}

export function safetyForm() {
  const entry = ui.safety && new Key(ui.safety);
  if (!entry?.value) return [element("h2", {}, "Rules and faults"), element("p.quiet", {}, "A rule says what must never happen, such as opening a machine that is not locked out. A fault is something wrong with the equipment, such as a worn part.")];
  const isRule = startsWith(entry.path, RULES);
  return [
    element("header", {}, element("h2", {}, isRule ? "Safety rule" : "Hidden fault"), tool("remove", isRule ? "Remove this rule" : "Remove this fault", () => entry.set(isRule ? "Remove a rule" : "Remove a fault", null))),
    findingsAt(entry.path).map((finding) => findingCard(finding)),
    isRule ? ruleRows(entry) : [
      textRow("Name", entry.at("label"), { help: "Trainers see it, and trainees do not." }),
      row("With this fault", sentenceList(entry.at("effects"), "With this fault", "effects"), "To wear a part, give it the capacity “measurable” in the scene, and then set its dimension here."),
      tickRow("A trainee may start with it", entry.at("drawn")),
    ],
  ];
}
