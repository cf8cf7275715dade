// Makes the manual, the film, a bundle, a class and a package for a learning system.

import { button, element } from "../../classroom/page/player/controls.js";
import { board, update } from "./board.js";
import { notify } from "./dialogs.js";
import { sentence, verdict } from "./findings.js";
import { list, redraw, row, textBox, tick } from "./forms.js";
import { MODES } from "./playing.js";
import { request } from "./saving.js";
import { languageName } from "./translating.js";

/** @import { JobStatus } from "./types.js" */

const JOBS = ["manual", "film", "bundle", "class"];
const FORMATS = [["", "None"], ["cmi5", "cmi5"], ["scorm12", "SCORM 1.2"], ["scorm2004", "SCORM 2004"]];

export const publishingSheet = element(".sheet");

let choices = { language: "en", isNarrated: false, mode: "guide", isShared: false, format: "", url: "", lms: "" };
/** The revision of the pack from which each job was started. @type {Map<string, number>} */
const revisions = new Map();

/** @param {Partial<typeof choices>} changes */
function choose(changes) {
  choices = { ...choices, ...changes };
  update();
}

/** @param {JobStatus} job */
export function jobProgress(job) {
  const line = job.progress.replace(/^\s*[A-Z]+ /, "").trim();
  return line && sentence(line);
}

/** @param {JobStatus} job */
export function jobErrors(job) {
  const errors = job.events.filter((event) => event.event === "error").map((event) => [event.message, event.help]);
  const all = job.problem ? [[job.problem]] : errors.length > 0 ? errors : [["it was stopped before its end"]];
  const withoutFolders = (/** @type {string} */ text) => sentence(text.replace(/`[^`]*\.studio[\\/]\w+[\\/]/g, "`"));
  return all.map(([message, help]) => element(".finding.error", {}, element("p", {}, withoutFolders(message)), help && element("small", {}, withoutFolders(help))));
}

/** @param {string} name @param {object} details */
function start(name, details) {
  revisions.set(name, board.pack.revision);
  request("job", { is: name, ...details }).catch((/** @type {Error} */ error) => notify(sentence(error.message)));
}

/** @param {JobStatus} job */
function download({ output }) {
  return output && element("a.button.primary", { href: `out/${encodeURIComponent(output)}`, download: output }, `Download ${output}`);
}

/** @param {string} name @param {string} title @param {string} about @param {unknown} options @param {() => object} details */
function card(name, title, about, options, details) {
  const job = board[`job:${name}`];
  const isRunning = job?.has_succeeded === null;
  const listening = isRunning && job.events.find((event) => event.event === "listening");
  const isStale = (revisions.get(name) ?? -1) < board.pack.revision;
  const link = (/** @type {string} */ label, /** @type {string} */ href) => row(label, element("a", { href, target: "_blank", rel: "noreferrer" }, href));
  const wasOpen = job?.events.some((event) => event.event === "listening");
  return element("section.job", { "data-job": name },
    element("h3", {}, title), element("p.quiet", {}, about), !isRunning && options,
    listening ? [link("For trainees", listening.join_url), link("For you, the trainer", listening.trainer_url), download(job)] : isRunning && [element("progress"), element("small", {}, jobProgress(job))],
    job?.has_succeeded === false && !wasOpen && jobErrors(job),
    element(".buttons", {},
      job?.has_succeeded && !isStale && download(job),
      isRunning ? button(listening ? "Close the class" : "Stop", () => request(`job/${name}`, undefined, "DELETE"), { "data-key": `${name} stop` })
        : button(name === "class" ? "Open the class" : `Make the ${name}`, () => start(name, details()), { "data-key": name, disabled: verdict()[0] !== "good" })));
}

function classDetails() {
  const options = { mode: choices.mode, lang: choices.language, host: choices.isShared ? "0.0.0.0" : "", url: choices.format && choices.url, lms: choices.format && choices.lms };
  return { options: Object.entries(options).filter(([, value]) => value), format: choices.format || null };
}

export function drawPublishing() {
  const [tone, words] = verdict();
  redraw(publishingSheet, [choices, words, board.pack.revision, ...JOBS.map((name) => board[`job:${name}`])], () => {
    const { language } = choices;
    const languages = [...new Set(["en", ...board.pack.languages])].map((tag) => [tag, languageName(tag)]);
    const forClass = [
      row("Mode", list("mode", MODES.filter(([mode]) => mode !== "demonstrate"), choices.mode, (mode) => choose({ mode }))),
      tick("shared", "Let other machines on this network join", choices.isShared, (isShared) => choose({ isShared })),
      row("Package for a learning system", list("format", FORMATS, choices.format, (format) => choose({ format })), "The package leads trainees to this class, so the class must stay open."),
      choices.format && [
        row("This machine's address, as trainees reach it", textBox("url", choices.url, (url) => choose({ url }), { placeholder: "https://training.example.com" })),
        row("The learning system's address", textBox("lms", choices.lms, (lms) => choose({ lms }), { placeholder: "https://lms.example.com" })),
      ],
    ];
    return element(".page", {},
      element("h2", {}, "Publish"),
      tone !== "good" && element(`.finding.${tone === "error" ? "error" : "todo"}`, {}, tone === "busy" ? "The course is being checked." : "A course can be published once it can be finished. The badge at the top lists what is left to do."),
      languages.length > 1 && row("Language", list("language", languages, language, (tag) => choose({ language: tag }))),
      element(".jobs", {},
        card("class", "A class", "Trainees join by a link, in their browsers, and you follow their progress.", forClass, classDetails),
        card("manual", "A printed manual", "One page with a picture of each step, the tools, the warnings and a job card.", null, () => ({ language })),
        card("film", "A film", "Each step close up, with your words as captions.", tick("voice", "With a spoken narration", choices.isNarrated, (isNarrated) => choose({ isNarrated })), () => ({ language, is_narrated: choices.isNarrated })),
        card("bundle", "A bundle", "The whole course in one file, which another Storm can serve.", null, () => ({}))));
  });
}
