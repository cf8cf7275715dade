// The class's results by step, and their way to a learning system.

import { bar, choice, clock, field, figure, make, percent } from "./elements.js";
import { address, say, setup } from "./server.js";

/** @param {string} name @param {string} id */
export function download(name, id) {
  return make("a.button", { href: address(name) }, say(id));
}

/** @param {object} scenario */
function table({ steps, attempts }) {
  const most = Math.max(1, ...steps.map((step) => step.mistakes));
  const measured = (share, kind, text) => make("td", {}, make(".measured", {}, bar(share, kind), make("span", {}, text)));
  const row = (step) =>
    make(
      "tr",
      {},
      make("th", { scope: "row" }, step.text),
      measured(step.done / attempts, ".good", `${step.done}/${attempts}`),
      make("td", {}, clock(step.median_seconds)),
      measured(step.mistakes / most, ".bad", String(step.mistakes)),
      make("td", {}, String(step.hints)),
    );
  const headings = ["step", "step-done", "median", "mistakes", "hints"].map((id) => make("th", { scope: "col" }, say(id)));
  return make("table", {}, make("thead", {}, make("tr", {}, headings)), make("tbody", {}, steps.map(row)));
}

/** @param {object[]} scenarios */
export function results(scenarios) {
  const panel = (own) => {
    const counts = ["attempts", "finished", "passed"].map((id) => figure(say(id), own[id]));
    const figures = make(".figures", {}, counts, figure(say("mean-score"), percent(own.mean_score)));
    return make("section.panel", {}, make("header", {}, make("h2", {}, own.title), figures), make(".wide", {}, table(own)));
  };
  const files = make(".toolbar", {}, make(".actions", {}, download("results.csv", "csv-attempts"), download("steps.csv", "csv-steps")));
  return scenarios.length > 0 ? [files, scenarios.map(panel)] : make("p.empty", {}, say("no-results"));
}

/** @param {object} tally */
export function deliveries(tally) {
  const counts = ["delivered", "waiting", "rejected"].map((id) => figure(say(id), tally[id]));
  return [
    make("header", {}, make("h2", {}, say("statements")), make(".figures", {}, counts)),
    make("p", {}, setup.lrs ? say("lrs-is", { name: setup.lrs }) : say("lrs-none")),
    tally.trouble && make("p.concern.warn", {}, tally.trouble),
  ];
}

export function course() {
  const units = setup.scenarios.filter((own) => own.has_procedure).map((own) => ({ name: own.name, label: own.title }));
  const form = make(
    "form.inline",
    { action: address("course.zip") },
    field(say("scenario"), choice("scenario", [{ name: "", label: say("all-scenarios") }, ...units])),
    field(say("mode"), choice("mode", setup.modes, "assess")),
    make("button.primary", { disabled: units.length === 0 }, say("course-download")),
  );
  const origins = setup.lms.length > 0 ? say("lms-is", { name: setup.lms.join(", ") }) : say("lms-none");
  return make("section.panel", {}, make("h2", {}, say("course")), make("p", {}, say("course-note")), form, make("p.quiet", {}, origins));
}
