// Lays the studio out, and draws it again whenever the pack or the selection changes.

import { button, element } from "../../classroom/page/player/controls.js";
import { board, connect, onChange, ui, update, valueAt } from "./board.js";
import { stepPath, subjectOf, thingNamed } from "./course.js";
import { notices } from "./dialogs.js";
import { findingCard, findings, verdict } from "./findings.js";
import { action, list, redraw, tool } from "./forms.js";
import { bringIntoView, followScene, handles, placeAt } from "./handles.js";
import { importModel } from "./importing.js";
import { addBundle } from "./library.js";
import { SPREADSHEET, diagram, drawOutline, outlinePanel, pasteSteps } from "./outline.js";
import { select, selectionForm } from "./parts.js";
import { banner, drawPlaying } from "./playing.js";
import { drawPublishing, publishingSheet } from "./publishing.js";
import { drawSafetyPanel, safetyForm, safetyPanel } from "./safety.js";
import { send } from "./saving.js";
import { courseForm, drawScenePanel, placeholder, scenePanel } from "./scene.js";
import { intended, procedureForm, stepForm } from "./step.js";
import { editsCopies, thingForm, values } from "./thing.js";
import { drawTranslations, translationSheet } from "./translating.js";
import { openViewport, showOverview, viewport } from "./viewport.js";

/** Each tab's title, its own panel, and what draws that. @type {Record<string, [string, HTMLElement, () => void]>} */
const TABS = {
  scene: ["Scene", scenePanel, drawScenePanel],
  procedure: ["Procedure", outlinePanel, drawOutline],
  safety: ["Rules and faults", safetyPanel, drawSafetyPanel],
  translate: ["Translate", translationSheet, drawTranslations],
  publish: ["Publish", publishingSheet, drawPublishing],
};

const bar = element("header.bar");
const form = element("aside.form", { "aria-label": "The selection" });
const report = element(".report", { id: "report", popover: "auto" });
const stage = element(".stage", {}, banner, viewport, diagram);
viewport.append(handles, element(".corner", {}, button("Overview", showOverview)));
document.body.append(bar, element("main", {}, Object.values(TABS).map(([, panel]) => panel), stage, form), report, notices);
report.addEventListener("click", (event) => event.target instanceof HTMLButtonElement && report.hidePopover());

function barContent() {
  const { pack } = board;
  const [tone, words] = verdict();
  const tab = (/** @type {string} */ name) => button(TABS[name][0], () => update({ tab: name, playing: null, placing: null }), { "data-key": name, "aria-current": ui.tab === name && "page" });
  const open = async (/** @type {string} */ scenario) => (await send({ is: "open", scenario })) && update({ thing: null, step: null, safety: null, playing: null });
  return [
    element("h1", { dir: "auto" }, String(valueAt(["title"]) ?? pack.name)),
    pack.scenarios.length > 1 && list("scenario", pack.scenarios.map((path) => [path, path.replace(/\.toml$/i, "")]), pack.scenario, open, "Scenario"),
    element("nav", { "aria-label": "Parts of the course" }, Object.keys(TABS).map(tab)),
    element("span.saved", { role: "status" }, !ui.isConnected ? "Not connected" : ui.saving > 0 ? "Saving…" : "Saved"),
    tool("undo", pack.undo ? `Undo: ${pack.undo}` : "Undo", () => send({ is: "undo" }), !pack.undo),
    tool("redo", pack.redo ? `Redo: ${pack.redo}` : "Redo", () => send({ is: "redo" }), !pack.redo),
    element("button", { class: `verdict ${tone}`, popovertarget: "report", "data-key": "verdict" }, words),
    action("play", "Try it", () => update({ playing: { try: "guide" }, placing: null }), "primary", board.course.errors.length > 0 || !valueAt(["procedure"])),
  ];
}

function reportContent() {
  const { seconds, cases = 1 } = board.check;
  const proof = `Storm has played the whole job${cases > 1 ? `, with each of its ${cases} faults` : ""}, and finished it in ${Math.max(1, Math.round((seconds ?? 0) / 60))} min.`;
  const usual = verdict()[0] === "good" ? proof : findings().length === 0 && "After each edit, Storm plays the job, to see whether it can still be finished.";
  return [usual && element("p", {}, usual), findings().map((finding) => findingCard(finding, true))];
}

function formContent() {
  if (ui.tab === "safety") return safetyForm();
  if (ui.tab === "procedure") return ui.step !== null && valueAt(stepPath(ui.step)) ? stepForm(ui.step) : procedureForm();
  if (ui.others.length > 0) return selectionForm();
  const thing = thingNamed(ui.thing) ?? (ui.thing && valueAt(["objects", ui.thing]) ? placeholder(ui.thing) : null);
  return thing ? thingForm(thing) : courseForm();
}

let selection = "";

function draw() {
  const { dataset } = document.body;
  const files = board.pack.files.map((file) => board[`file:${file}`]);
  Object.assign(dataset, { tab: ui.tab, playing: ui.playing ? Object.keys(ui.playing)[0] : "", connected: ui.isConnected });
  document.title = `${valueAt(["title"]) ?? board.pack.name} · Storm studio`;
  for (const [name, [, panel]] of Object.entries(TABS)) panel.hidden = name !== ui.tab || ui.playing !== null;
  redraw(bar, [board.pack, files[0], verdict().join(), ui.tab, ui.isConnected, ui.saving > 0], barContent);
  redraw(report, [findings(), verdict().join()], reportContent);
  TABS[ui.tab][2]();
  drawPlaying();
  const selected = JSON.stringify([ui.tab, ui.thing, ui.step, ui.safety]);
  if (selected !== selection) {
    form.scrollTop = 0;
    const subject = ui.tab === "scene" ? ui.thing : ui.tab === "procedure" && ui.step !== null && subjectOf(ui.step);
    if (subject) bringIntoView(subject);
  }
  selection = selected;
  redraw(form, [selected, ui.others.join(), ...files, board.import, board.sentences, board.things, board.vocabulary, findings(), verdict()[0], values, editsCopies, [...intended].join()], formContent);
}

addEventListener("keydown", (event) => {
  if (event.key === "Escape" && ui.placing) update({ placing: null });
  const isTyping = event.target instanceof HTMLElement && (event.target.dataset.unsaved || event.target.closest("dialog"));
  if (!(event.ctrlKey || event.metaKey) || !["z", "y"].includes(event.key.toLowerCase()) || isTyping) return;
  event.preventDefault();
  const edit = event.shiftKey || event.key === "y" ? "redo" : "undo";
  if (board.pack[edit]) send({ is: edit });
});
addEventListener("dragover", (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault());
addEventListener("drop", (event) => {
  const files = [...(event.dataTransfer?.files ?? [])];
  if (files.length === 0) return;
  event.preventDefault();
  if (SPREADSHEET.test(files[0].name)) pasteSteps(files[0]);
  else if (files[0].name.endsWith(".storm")) addBundle(files[0]);
  else importModel(files);
});
addEventListener("beforeunload", (event) => (ui.saving > 0 || document.querySelector("[data-unsaved]")) && event.preventDefault());

openViewport((name, x, y, adds) => {
  if (ui.placing) placeAt(x, y);
  else if (ui.tab === "scene") select(name, adds);
});
onChange(draw);
connect();
followScene();
