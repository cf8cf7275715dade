// The course's own sentences beside their translations.

import { button, element, textField } from "../../classroom/page/player/controls.js";
import { board, update } from "./board.js";
import { chooseFiles, notify } from "./dialogs.js";
import { sentence } from "./findings.js";
import { capitalised, list, redraw, textBox } from "./forms.js";
import { inTurn, request, send } from "./saving.js";

const SUGGESTED = ["fr", "de", "es", "it", "nl", "pt", "pl", "cs", "sv", "tr", "ar", "hi", "zh", "ja", "ko"];

export const translationSheet = element(".sheet");

let language = "";
/** @type {{id: string, original: string, translation: string}[] | Error} */
let rows = [];
let asked = "";

/** @param {string} tag */
export function languageName(tag) {
  try {
    return capitalised(new Intl.DisplayNames(["en"], { type: "language" }).of(tag) ?? tag);
  } catch {
    return tag;
  }
}

/** @param {string} tag */
function choose(tag) {
  language = tag;
  rows = [];
  update();
}

function fetchRows() {
  const wanted = `${language} ${board.pack.scenario} ${board.course.revision}`;
  if (wanted === asked) return;
  asked = wanted;
  request(`translation/${encodeURIComponent(language)}`).catch((/** @type {Error} */ error) => error).then((answer) => {
    if (asked !== wanted) return;
    rows = answer;
    update();
  });
}

async function bringBack() {
  const [file] = await chooseFiles(".csv,.tsv,.xlsx,.xls,.ods");
  if (file && (await inTurn(() => request(`translation/${encodeURIComponent(language)}/${encodeURIComponent(file.name)}`, file)))) notify("The translations are in.");
}

export function drawTranslations() {
  language ||= board.pack.languages.find((tag) => tag !== "en") ?? SUGGESTED[0];
  fetchRows();
  redraw(translationSheet, [rows, language], () => {
    const tag = language;
    const tags = [...new Set([...board.pack.languages, ...SUGGESTED, tag])].map((each) => [each, `${languageName(each)}${board.pack.languages.includes(each) ? " (begun)" : ""}`]);
    const other = textField({ placeholder: "Other, such as pt-BR", "aria-label": "Another language's tag", change: () => other.value.trim() && choose(other.value.trim()) });
    const all = rows instanceof Error ? [] : rows;
    const line = (/** @type {typeof all[0]} */ { id, original, translation }) => {
      const box = textBox(id, translation, (text) => send({ is: "translate", language: tag, translations: { [id]: text } }), { isLong: true, label: `Translation of ${original}` });
      box.lang = tag;
      return element("tr", {}, element("td", { dir: "auto" }, original), element("td", {}, box));
    };
    return element(".page", {},
      element("h2", {}, "Translate"),
      element(".buttons", {}, list("language", tags, tag, choose, "Language"), other, element("span.grow"),
        element("a.button", { href: `translation/${encodeURIComponent(tag)}/${encodeURIComponent(`${board.pack.name}.${tag}.csv`)}`, download: true }, "Download as a spreadsheet"),
        button("Bring a spreadsheet back…", bringBack)),
      rows instanceof Error ? element(".finding.error", {}, sentence(rows.message)) : element("p.quiet", {},
        `${all.filter((row) => row.translation).length} of ${all.length} are translated. Keep anything in braces as it is. A sentence with no translation stays as you wrote it.`),
      element("table", {}, element("thead", {}, element("tr", {}, element("th", {}, "As written"), element("th", {}, languageName(tag)))), element("tbody", {}, all.map(line))));
  });
}
