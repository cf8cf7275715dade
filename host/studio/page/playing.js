// What the scene is used for: looking at a step, placing a thing, showing a step's work, or trying the course.

import { button, element } from "../../classroom/page/player/controls.js";
import { board, ui, until, update, valueAt } from "./board.js";
import { groupKey, labelOf, outline, provides, roles, stepPath, stepWords } from "./course.js";
import { notify } from "./dialogs.js";
import { capitalised, list, redraw, words } from "./forms.js";
import { addThing } from "./handles.js";
import { edit, setting } from "./saving.js";
import { languageName } from "./translating.js";
import { show } from "./viewport.js";

export const MODES = [["guide", "Guided"], ["practise", "Practice"], ["assess", "Assessment"], ["demonstrate", "Demonstration"]];

export const banner = element(".banner", { role: "status" });

/** Each showing and each try has a number of its own. A try's number is its seed, so tries go through the faults. */
let take = Date.now() % 1_000_000_000;
/** @type {typeof ui.playing} */
let playing = null;
/** What the author has chosen for a try. An empty text leaves it to Storm. */
const chosen = { role: "", fault: "", language: "" };

/** A step takes its role from its group. @param {?string} name @returns {?string} */
function roleOf(name) {
  return name === null ? null : (valueAt([...stepPath(name), "role"]) ?? roleOf(outline().find((entry) => entry.name === name)?.parent ?? null));
}

/** @param {string} name */
async function keepShown(name) {
  const ended = take;
  update({ playing: null });
  await until(() => board.shown.take === ended);
  const { action, goal } = board.shown.step;
  if (!action && goal.length === 0) return notify("Nothing was changed or checked, so the step stays as it was. Picking a tool up is not a step by itself.");
  const path = stepPath(name);
  if (!(await edit("Show a step", () => [setting([...path, "do"], action), { path: [...path, "goal"], to: { condition: goal } }]))) return;
  const next = outline().find((entry) => !groupKey(entry.name) && !["goal", "do", "ask", "run"].some((key) => valueAt([...stepPath(entry.name), key])));
  if (next) notify("The step has its goal. Check its sentences, and go on.", ["Next step", () => update({ step: next.name })]);
}

function bannerContent() {
  const stop = () => update({ playing: null, placing: null });
  if (ui.playing && "show" in ui.playing) {
    const name = ui.playing.show;
    return [element("span.grow", { dir: "auto" }, element("small", {}, "Click on things to do this step"), element("b", {}, stepWords(name))), button("Cancel", stop), button("Done", () => keepShown(name), { class: "primary" })];
  }
  if (ui.playing) {
    const { try: mode } = ui.playing;
    const again = (/** @type {string} */ next) => update({ playing: { try: next } });
    const choose = (/** @type {keyof typeof chosen} */ what, /** @type {string[][]} */ options) => options.length > 1 && list(what, options, chosen[what] || options[0][0], (value) => {
      chosen[what] = value;
      again(mode);
    }, capitalised(what));
    const faults = Object.entries(valueAt(["faults"]) ?? {}).filter(([, fault]) => fault.drawn).map(([name, fault]) => [name, fault.label ?? words(name)]);
    return [
      element("b", {}, "Trying the course"), list("mode", MODES, mode, again, "Mode"),
      choose("role", roles().map((name) => [name, `As ${labelOf(name)}`])),
      choose("fault", [["", "Any fault"], ...faults]),
      choose("language", [["", "As it is written"], ...board.pack.languages.map((tag) => [tag, languageName(tag)])]),
      element("span.grow"), button("Start again", () => again(mode)), button("Back to editing", stop, { class: "primary" }),
    ];
  }
  const type = ui.placing;
  if (!type) return null;
  const tops = board.things.filter((thing) => thing.place && provides(thing, "surface")).map((thing) => [thing.name, capitalised(labelOf(thing.name))]);
  return [element("b.grow", {}, `Click where the ${words(type)} goes`), tops.length > 0 && list("on", [["", "Or put it on…"], ...tops], "", (name) => addThing(type, name, null), "Put it on"), button("Cancel", stop)];
}

export function drawPlaying() {
  if (ui.playing && ui.playing !== playing) take++;
  playing = ui.playing;
  if (!playing) show({ is: "still", step: ui.tab === "procedure" ? ui.step : null });
  else if ("show" in playing) show({ is: "show", step: playing.show, actor: roleOf(playing.show), take });
  else show({ is: "try", mode: playing.try, actor: roles().includes(chosen.role) ? chosen.role : null, seed: take, fault: chosen.fault || null, language: board.pack.languages.includes(chosen.language) ? chosen.language : null });
  redraw(banner, [ui.playing, ui.placing], bannerContent);
}
