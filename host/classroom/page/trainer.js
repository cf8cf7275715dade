// The trainer's page: its frame, and the round of asking the server how the class stands.

import { Card, assignment, isFinished } from "./cards.js";
import { deliveries } from "./delivery.js";
import { Detail } from "./detail.js";
import * as dialogs from "./dialogs.js";
import { button, make, refresh } from "./elements.js";
import { shareable } from "./links.js";
import { course, download, results } from "./results.js";
import { ask, say } from "./server.js";

const INTERVAL_MS = 1000;
/** A server that hangs keeps its connections open, so only the time shows that it has stopped. */
const LATE_MS = 4000;
const PATIENCE_MS = 30_000;
const FILTERS = {
  all: (own) => !own.removed,
  present: (own) => own.present,
  stuck: (own) => !own.removed && (own.stuck || own.trouble),
  finished: (own) => !own.removed && isFinished(own),
  removed: (own) => own.removed,
};
/** At this width the panel covers the page. It is the same in the style sheet. */
const narrow = matchMedia("(max-width: 860px)");

const view = { filter: "all", chosen: null, state: null, asked: 0, shown: 0 };
/** @type {Map<string, Card>} */
const cards = new Map();
const detail = new Detail(() => choose(null), () => view.state.trainees);
const [tabs, filters, actions, invitation] = [make("nav"), make(".filters"), make(".actions"), make("section.invitation")];
const [grid, empty, statements] = [make("ul.cards"), make("p.empty"), make("section.panel")];
const outage = make("p.outage", { role: "alert", hidden: true }, say("unreachable"));
const [toolbar, board, troubles] = [make(".toolbar", {}, filters, actions), make("", {}, grid, empty), make("details.troubles")];
const [troubleCount, troubleList] = [make("summary"), make("ul")];
troubles.append(troubleCount, troubleList);
troubles.hidden = true;
const pages = {
  trainees: make("main", {}, invitation, toolbar, make(".split", {}, board, detail.element)),
  results: make("main.narrow"),
  learning: make("main.narrow", {}, statements, course()),
};

function currentTab() {
  return Object.keys(pages).find((name) => location.hash === `#${name}`) ?? "trainees";
}

/** @param {?string} id */
function choose(id) {
  const earlier = cards.get(view.chosen);
  view.chosen = id === view.chosen ? null : id;
  show();
  if (view.chosen) detail.focus();
  else if (earlier) (earlier.element.hidden ? filters.firstChild : earlier.name).focus();
  update();
}

/** While the panel covers the page, nothing behind it takes the focus or scrolls. */
function showAsModal() {
  const isModal = narrow.matches && !detail.element.hidden && currentTab() === "trainees";
  [header, troubles, invitation, toolbar, board].forEach((part) => (part.inert = isModal));
  Object.assign(detail.element, { role: isModal ? "dialog" : null, ariaModal: isModal ? "true" : null });
  document.body.classList.toggle("covered", isModal);
}

/** @param {boolean} isOut */
function showOutage(isOut) {
  outage.hidden = !isOut;
  document.body.classList.toggle("stale", isOut);
}

/** @param {{names: string[], message: string}[]} all */
function showTroubles(all) {
  const item = ({ names, message }) => make("li", {}, names.length > 0 && make("b", {}, names.join(", "), " · "), message);
  troubles.hidden = all.length === 0;
  refresh(troubleCount, all.length, () => say("troubles", { count: all.length }));
  refresh(troubleList, all, () => all.map(item));
}

/** @param {string} name @param {object[]} trainees */
function filterButton(name, trainees) {
  const count = trainees.filter(FILTERS[name]).length;
  if (name === "removed" && count === 0 && name !== view.filter) return null;
  const onclick = () => {
    view.filter = name;
    show();
  };
  const properties = { type: "button", ariaPressed: String(name === view.filter), onclick };
  return make(name === "stuck" && count > 0 ? "button.warn" : "button", properties, say(`filter-${name}`), make("b", {}, String(count)));
}

/** @param {object[]} trainees */
function showCards(trainees) {
  for (const trainee of trainees) {
    if (!cards.has(trainee.id)) {
      cards.set(trainee.id, new Card(() => choose(trainee.id)));
      grid.append(cards.get(trainee.id).element);
    }
    cards.get(trainee.id).element.hidden = !FILTERS[view.filter](trainee);
    cards.get(trainee.id).show(trainee, trainee.id === view.chosen);
  }
  empty.hidden = trainees.some(FILTERS[view.filter]);
  empty.textContent = say(trainees.length > 0 ? "nobody" : "no-trainees");
}

function show() {
  const tab = currentTab();
  const link = (name) => make("a", { href: `#${name}`, ariaCurrent: name === tab ? "page" : null }, say(`tab-${name}`));
  refresh(tabs, tab, () => Object.keys(pages).map(link));
  Object.entries(pages).forEach(([name, page]) => (page.hidden = name !== tab));
  if (!view.state) return;
  const { paused, newcomers, join_url: joinUrl } = view.state;
  const trainees = [...view.state.trainees, ...view.state.removed.map((trainee) => ({ ...trainee, removed: true }))];
  const counts = Object.values(FILTERS).map((holds) => trainees.filter(holds).length);
  refresh(filters, [view.filter, counts], () => Object.keys(FILTERS).map((name) => filterButton(name, trainees)));
  refresh(invitation, [joinUrl, newcomers], () => [
    make("span", {}, say("to-join")),
    shareable(joinUrl),
    make(".actions", {}, button(say("add"), dialogs.add), download("links.csv", "csv-links"), button(say("renew"), () => dialogs.renew(null))),
    make("p.quiet", {}, say("newcomers", { name: assignment(newcomers) })),
  ]);
  refresh(actions, paused, () => [
    button(say("message-all"), () => dialogs.message(null)),
    button(say(paused ? "resume-all" : "pause-all"), () => dialogs.give({ order: "pause", paused: !paused }), paused ? ".primary" : ""),
    button(say("assign-all"), () => dialogs.assign(null, view.state.trainees)),
  ]);
  refresh(statements, view.state.statements, () => deliveries(view.state.statements));
  showCards(trainees);
  detail.show(trainees.find((own) => own.id === view.chosen), view.state.detail);
  showTroubles(view.state.troubles);
  showAsModal();
}

async function update() {
  const asked = ++view.asked;
  const options = { signal: AbortSignal.timeout(PATIENCE_MS), priority: "high" };
  const isLatest = () => asked > view.shown;
  const watchdog = setTimeout(() => isLatest() && showOutage(true), LATE_MS);
  try {
    const state = await ask(view.chosen ? `state?${new URLSearchParams({ trainee: view.chosen })}` : "state", options);
    const scenarios = currentTab() === "results" && (await ask("results", options));
    // An answer that has been overtaken would undo an order for a moment.
    if (!isLatest()) return;
    if (scenarios) refresh(pages.results, scenarios, () => results(scenarios));
    [view.state, view.shown] = [state, asked];
    showOutage(false);
  } catch {
    if (isLatest()) showOutage(true);
  } finally {
    clearTimeout(watchdog);
  }
  show();
}

const brand = make("h1", {}, make("img", { src: "../assets/icon.svg", alt: "" }), say("title"));
const header = make("header.top", {}, brand, tabs);
document.body.replaceChildren(header, outage, troubles, ...Object.values(pages));
["ordered", "hashchange"].forEach((name) => addEventListener(name, update));
narrow.addEventListener("change", () => {
  showAsModal();
  if (narrow.matches && view.chosen && !detail.element.contains(document.activeElement)) detail.focus();
});
addEventListener("keydown", (event) => event.key === "Escape" && !document.querySelector("dialog") && choose(null));
show();
for (;;) {
  if (!document.hidden) await update();
  await new Promise((resolve) => setTimeout(resolve, INTERVAL_MS));
}
