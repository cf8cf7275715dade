// Brings in a starting point: a CAD model, or a built-in example.

import { button, element } from "../../classroom/page/player/controls.js";
import { board, listOf, onChange, update } from "./board.js";
import { labelOf, thingNamed } from "./course.js";
import { ask, chooseFiles, notify } from "./dialogs.js";
import { choice, list, matches, row, searchable, tick, words } from "./forms.js";
import { jobErrors, jobProgress } from "./publishing.js";
import { request, send } from "./saving.js";
import { showOverview } from "./viewport.js";

/** @import { ImportOptions, JobStatus } from "./types.js" */

const MODEL = /\.(step|stp|p21|glb|gltf)$/i;
const CHANGES = { added: "New", removed: "Gone", moved: "Moved", reshaped: "Changed in shape", kept: "These keep your values, so check them", retired: "You had edited these, which are gone. Undo brings them back" };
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
  const fasteners = parts.filter((part) => part.role === "fastener").length;
  const stuck = [...new Set(events.at(-1)?.stuck ?? [])].map((name) => name.split(/ in (?=\S+$)/).map(labelOf).join(" in "));
  const changes = Object.entries(CHANGES).flatMap(([change, heading]) => {
    const names = events.filter((event) => event.change === change).map((event) => (thingNamed(event.name) ? labelOf(event.name) : words(event.name.replace(/^(procedure\.steps|objects|[^.]+)\./, "").replaceAll(".", ", "))));
    return names.length > 0 ? `${heading}: ${names.join(", ")}.` : [];
  });
  return [
    element("p", {}, `Storm found ${parts.length === 1 ? "1 part" : `${parts.length} parts`}, of which ${fasteners === 1 ? "1 is a fastener" : `${fasteners} are fasteners`}, and drafted the steps. Its guesses are listed beside the scene.`),
    stuck.length > 0 && element("p", {}, `These cannot be freed, and stay fixed: ${stuck.join(", ")}.`),
    events.filter((event) => event.event === "warning").map(() => element("p", {}, "The model's size is doubtful. Check its unit under Import options.")),
    changes.map((change) => element("p", {}, change)),
  ];
}

/**
 * A small correction leaves the camera where it is, and needs no summary unless it has made a part stick or has met an edit.
 * @param {File[]} files @param {?string} model @param {string[][]} options
 */
async function runImport(files, model, options, isSmall = false) {
  const wasStuck = board.import?.parts.filter((part) => !part.is_base && !thingNamed(`${board.import?.unit}.${part.name}`)?.is_loose).length ?? 0;
  const [status, bar] = [element("p", { role: "status" }), /** @type {HTMLProgressElement} */ (element("progress"))];
  const [result, footer] = [element(".stack", {}, status, bar), element("footer")];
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
        status.textContent = `Reading ${file.name}…`;
        await upload(file, (share) => (bar.value = share));
      }
      if (isOver) return;
      bar.removeAttribute("value");
      const earlier = board["job:import"];
      stop = onChange(() => {
        const job = board["job:import"];
        if (!job || job === earlier || isOver) return;
        status.textContent = jobProgress(job) || "Finding the parts, the fasteners and the order in which they come out…";
        if (job.has_succeeded === null) return;
        finish(job.has_succeeded ? summary(job) : jobErrors(job));
        if (!job.has_succeeded) return;
        if (!isSmall) setTimeout(showOverview, OVERVIEW_MILLISECONDS);
        else if (job.events.at(-1)?.stuck.length <= wasStuck && !job.events.some((event) => event.file)) close();
        update(isSmall ? { step: null } : { thing: null, step: null });
      });
      await request("job", { is: "import", model, options });
    } catch (error) {
      finish(element(".finding.error", {}, error instanceof Error ? error.message : ""));
    }
  };
  await ask(model ? "Importing" : "Drafting again", (close) => {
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
  const model = models.length === 1 && !board.import ? models[0] : await ask(models.length > 1 ? "Which is the whole assembly?" : "Bring in a revised model?", (close) => [
    board.import && element("p", {}, "This takes the place of the course's model. Your edits stay, and Undo takes it back."),
    element(".choices", {}, models.map((file) => choice(file.name, "", () => close(file)))),
  ]);
  if (model) await runImport(files, model.name, []);
}

export async function chooseModel() {
  await importModel(await chooseFiles("", true));
}

/** The options that are not given stay as they were. @param {Partial<ImportOptions>} options */
export function redraft(options, isSmall = false) {
  const given = Object.entries(options).map(([option, values]) => [option, ...listOf(values).filter(Boolean)]);
  return runImport([], null, given.flatMap(([option, ...values]) => (values.length > 0 ? values.map((value) => [option, value]) : [["forget", option]])), isSmall);
}

export async function importOptions() {
  if (!board.import) return;
  const { options, unit, parts } = board.import;
  const chosen = { up: options.up ?? "y", unit: options.unit ?? "", replace: options.replace ?? "" };
  const undecided = { whole: [], apart: [], fixed: [], join: [], fastener: [] };
  const hasDecided = [options.whole, options.apart, options.fixed, options.join, options.fastener].flat().length > 0;
  let forgets = false;
  const choose = (/** @type {keyof typeof chosen} */ option, /** @type {string[][]} */ values) => list(option, values, chosen[option], (value) => (chosen[option] = value));
  const renewals = parts.filter(({ name }) => thingNamed(`${unit}.${name}`)?.is_loose).map(({ name }) => [name, `Renew ${labelOf(`${unit}.${name}`)}`]);
  const isConfirmed = await ask("Import options", (close) => [
    row("The job", choose("replace", [["", "Strip it down and rebuild it"], ...renewals])),
    row("Which way is up in the model", choose("up", [["y", "Y"], ["z", "Z"]])),
    row("The model's unit", choose("unit", [["", "As the file says"], ...["mm", "cm", "m", "in"].map((name) => [name, name])])),
    element("p.quiet", {}, "To fix a part, to group parts, or to mark a fastener, select the part in the scene."),
    hasDecided && tick("forget", "Forget what I have fixed, grouped and marked", false, (isTicked) => (forgets = isTicked)),
    element("footer", {}, button("Draft again, and keep my edits", () => close(true), { class: "primary" })),
  ]);
  if (isConfirmed) await redraft({ ...chosen, ...(forgets ? undecided : {}) });
}

export async function chooseExample() {
  /** @type {string | undefined} */
  const example = await ask("Copy an example", (close) => searchable("Search", (search) => board.built_in.examples.filter(({ title, about }) => matches(`${title} ${about}`, search))
    .map(({ name, title, about }) => () => choice(title || name, about.split(/(?<=\.)\s/)[0], () => close(name)))).parts);
  if (!example || !(await send({ is: "copy", example }))) return;
  update({ thing: null, step: null });
  setTimeout(showOverview, OVERVIEW_MILLISECONDS);
}
