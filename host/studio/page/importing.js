// Brings in a starting point: a CAD model, or a built-in example.

import { button, element, textField } from "../../classroom/page/player/controls.js";
import { board, onChange, update } from "./board.js";
import { labelOf } from "./course.js";
import { ask, chooseFiles, notify } from "./dialogs.js";
import { choice, list, matches, row, searchable } from "./forms.js";
import { jobErrors, jobProgress } from "./publishing.js";
import { request, send } from "./saving.js";
import { showOverview } from "./viewport.js";

/** @import { JobStatus } from "./types.js" */

const MODEL = /\.(step|stp|p21|glb|gltf)$/i;
/** The new scene takes a moment to arrive. */
const OVERVIEW_MILLISECONDS = 600;

/** A fetch cannot tell how much of a file has gone. @param {File} file @param {(share: number) => void} report @returns {Promise<void>} */
function upload(file, report) {
  return new Promise((resolve, reject) => {
    const sending = new XMLHttpRequest();
    sending.open("POST", `upload/${encodeURIComponent(file.name)}`);
    sending.upload.onprogress = (event) => report(event.loaded / event.total);
    sending.onloadend = () => (sending.status === 200 ? resolve() : reject(new Error(`${file.name} could not be taken. It may be too large.`)));
    sending.send(file);
  });
}

/** @param {JobStatus} job */
function summary({ events }) {
  const parts = events.filter((event) => event.event === "part");
  const stuck = events.at(-1)?.stuck ?? [];
  const changes = events.filter((event) => event.event === "change").map((event) => `${labelOf(event.name)}: ${event.change}`);
  return [
    element("p", {}, `Storm found ${parts.length} parts, of which ${parts.filter((part) => part.role === "fastener").length} are fasteners, and drafted the steps. Its guesses are listed beside the scene.`),
    stuck.length > 0 && element("p", {}, `These cannot be freed, and stay fixed: ${stuck.map(labelOf).join(", ")}.`),
    events.filter((event) => event.event === "warning").map(() => element("p", {}, "The model's size is doubtful. Check its unit under Import options.")),
    changes.length > 0 && element("ul", {}, changes.map((change) => element("li", {}, change))),
  ];
}

/** @param {File[]} files @param {?string} model @param {string[][]} options */
async function runImport(files, model, options) {
  const [words, bar] = [element("p", { role: "status" }), /** @type {HTMLProgressElement} */ (element("progress"))];
  const [result, footer] = [element(".stack", {}, words, bar), element("footer")];
  let isOver = false;
  let stop = () => {};
  const run = async (/** @type {() => void} */ close) => {
    const finish = (/** @type {unknown} */ outcome) => {
      isOver = true;
      result.replaceChildren(element(".stack", {}, outcome));
      footer.replaceChildren(button("Close", close, { class: "primary" }));
    };
    footer.append(button("Cancel", close));
    try {
      for (const file of files) {
        words.textContent = `Reading ${file.name}…`;
        await upload(file, (share) => (bar.value = share));
      }
      if (isOver) return;
      bar.removeAttribute("value");
      const earlier = board["job:import"];
      stop = onChange(() => {
        const job = board["job:import"];
        if (!job || job === earlier || isOver) return;
        words.textContent = jobProgress(job) || "Finding the parts, the fasteners and the order in which they come out…";
        if (job.has_succeeded === null) return;
        finish(job.has_succeeded ? summary(job) : jobErrors(job));
        if (job.has_succeeded) setTimeout(showOverview, OVERVIEW_MILLISECONDS);
        update({ thing: null, step: null });
      });
      await request("job", { is: "import", model, options });
    } catch (error) {
      finish(element(".finding.error", {}, error instanceof Error ? error.message : ""));
    }
  };
  await ask("Importing", (close) => {
    run(() => close());
    return [result, footer];
  });
  stop();
  if (!isOver) await request("job/import", undefined, "DELETE");
  isOver = true;
}

/** The other files are parts or buffers that the model names. @param {File[]} files */
export async function importModel(files) {
  const models = files.filter((file) => MODEL.test(file.name));
  if (models.length === 0) return notify("Choose a STEP, glTF or GLB file. For a glTF file, or an assembly whose parts are in other files, choose those files with it.");
  /** @type {File | undefined} */
  const model = models.length === 1 && !board.course.import ? models[0] : await ask(models.length > 1 ? "Which is the whole assembly?" : "Bring in a revised model?", (close) => [
    board.course.import && element("p", {}, "This takes the place of the course's model. Your edits stay, and Undo takes it back."),
    element(".choices", {}, models.map((file) => choice(file.name, "", () => close(file)))),
  ]);
  if (model) await runImport(files, model.name, []);
}

export async function chooseModel() {
  await importModel(await chooseFiles("", true));
}

export async function importOptions() {
  const earlier = board.course.import;
  if (!earlier) return;
  /** @type {Record<string, string>} */
  const chosen = { up: earlier.up ?? "y", unit: earlier.unit ?? "", replace: earlier.replace ?? "" };
  const names = { fixed: earlier.fixed, whole: earlier.whole, apart: earlier.apart };
  const boxes = Object.fromEntries(Object.entries(names).map(([option, given]) => [option, textField({ value: given.join(", ") })]));
  const choose = (/** @type {string} */ option, /** @type {string[][]} */ options) => list(option, options, chosen[option], (value) => (chosen[option] = value));
  const parts = board.things.filter((thing) => thing.is_loose && thing.owner).map((thing) => [thing.name.split(".").at(-1) ?? "", `Renew ${labelOf(thing.name)}`]);
  const isConfirmed = await ask("Import options", (close) => [
    row("The job", choose("replace", [["", "Strip it down and rebuild it"], ...parts])),
    row("Which way is up in the model", choose("up", [["y", "Y"], ["z", "Z"]])),
    row("The model's unit", choose("unit", [["", "As the file says"], ...["mm", "cm", "m", "in"].map((unit) => [unit, unit])])),
    row("Parts that stay fixed", boxes.fixed, "Give their names in the model, with commas between. If there are none, Storm guesses the base."),
    row("Sub-assemblies that are one part", boxes.whole, "A bought-in motor is an example."),
    row("Sub-assemblies that come apart", boxes.apart),
    element("footer", {}, button("Draft again, and keep my edits", () => close(true), { class: "primary" })),
  ]);
  if (!isConfirmed) return;
  const lists = Object.entries(boxes).map(([option, box]) => [option, ...box.value.split(",").map((name) => name.trim())]);
  const given = [...Object.entries(chosen), ...lists].map(([option, ...values]) => [option, ...values.filter(Boolean)]);
  await runImport([], null, given.flatMap(([option, ...values]) => (values.length > 0 ? values.map((value) => [option, value]) : [["forget", option]])));
}

export async function chooseExample() {
  /** @type {string | undefined} */
  const example = await ask("Copy an example", (close) => searchable("Search", (search) => board.built_in.examples.filter(({ title, about }) => matches(`${title} ${about}`, search))
    .map(({ name, title, about }) => () => choice(title || name, about.split(/(?<=\.)\s/)[0], () => close(name)))).parts);
  if (!example || !(await send({ is: "copy", example }))) return;
  update({ thing: null, step: null });
  setTimeout(showOverview, OVERVIEW_MILLISECONDS);
}
