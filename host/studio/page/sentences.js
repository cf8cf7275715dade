// Edits a condition, or a list of effects, as sentences. Their words come from what the plugins declare.

import { button, element } from "../../classroom/page/player/controls.js";
import { board, listOf } from "./board.js";
import { exampleOf, fieldOf, labelOf, provides, readableFields, thingNamed } from "./course.js";
import { ask } from "./dialogs.js";
import { action, choice, fieldWords, flagWords, list, matches, plain, quantity, searchable, textBox, tool, words } from "./forms.js";
import { pickSubject, pickThing, subjectWords } from "./picker.js";
import { request } from "./saving.js";

/** @import { Key } from "./saving.js" */
/** @import { Field, FieldSentence, Relation, RelationSentence, Sentence, Subject, Test, Thing, Toml } from "./types.js" */

const COMPARISONS = [["near", "is about"], [">=", "is at least"], ["<=", "is at most"], [">", "is more than"], ["<", "is less than"], ["==", "is"], ["!=", "is not"]];
/** The share of a value by which a trainee may miss it, until the author says otherwise. */
const TOLERANCE = 0.05;

/** @param {string} name */
function relationNamed(name) {
  return board.vocabulary.relations.find((relation) => relation.name === name);
}

/** @param {string} value */
function tolerance(value) {
  const [, number = "0", unit = ""] = /^-?([\d.]+)\s*(.*)$/.exec(value) ?? [];
  return `${Number((TOLERANCE * Number(number)).toPrecision(2))} ${unit}`.trim();
}

/** A text in the expression language. @param {string} text */
export function quoted(text) {
  return `'${text.replace(/[\\']/g, "\\$&")}'`;
}

/** A relation's phrase, with whatever `role` gives in the place of each role. @param {Relation} relation @param {(position: number) => unknown} role */
function phrase(relation, role) {
  const pattern = relation.phrase || `${words(relation.name)}: ${relation.roles.map(({ name }) => `{${name}}`).join(", ")}`;
  return pattern.split(/\{(\w+)\}/).map((piece, index) => {
    const position = relation.roles.findIndex(({ name }) => name === piece);
    return index % 2 === 0 ? piece : position < 0 ? "…" : role(position);
  });
}

class Editor {
  /** @param {Key} key @param {string} label @param {boolean} isEffects @param {boolean} isOnlyRelations */
  constructor(key, label, isEffects, isOnlyRelations) {
    this.key = key;
    this.label = label;
    this.isEffects = isEffects;
    this.isOnlyRelations = isOnlyRelations;
    /** @type {Sentence[]} */
    this.sentences = structuredClone(listOf(key.value).flatMap((text) => board.sentences[text] ?? [{ is: "text", text: String(text) }]));
  }

  save() {
    const sentences = structuredClone(this.sentences);
    return this.key.save(`Change “${this.label}”`, this.isEffects ? { effects: sentences } : { condition: sentences });
  }

  /** @template {Sentence} Edited @param {Edited} sentence @param {Partial<Edited>} changes */
  change(sentence, changes) {
    Object.assign(sentence, changes, { source: null });
    return this.save();
  }

  /** An effect is about one thing. @param {string} id @param {Subject} subject @param {(thing: Thing) => boolean} fits @param {boolean} mayBeAnything @param {(subject: Subject) => unknown} choose */
  subject(id, subject, fits, mayBeAnything, choose) {
    const pick = async () => {
      const one = this.isEffects && (await pickThing("Which?", fits));
      /** @type {Subject | undefined} */
      const chosen = this.isEffects ? (one ? { is: "one", name: one.name } : undefined) : await pickSubject(subject, fits, mayBeAnything);
      if (chosen) choose(chosen);
    };
    return button(subjectWords(subject), pick, { class: "slot", dir: "auto", "data-key": id });
  }

  /** @param {string} id @param {RelationSentence} sentence @param {Relation} relation */
  relation(id, sentence, relation) {
    const subjects = relation.roles.map((_, position) => sentence.subjects[position] ?? { is: "anything" });
    const unused = new Set(subjects.keys());
    const role = (/** @type {number} */ position) => {
      unused.delete(position);
      const choose = (/** @type {Subject} */ subject) => this.change(sentence, { subjects: subjects.with(position, subject) });
      return this.subject(`${id} ${position}`, subjects[position], (thing) => provides(thing, relation.roles[position].needs), true, choose);
    };
    const truth = (/** @type {string} */ yes, /** @type {string} */ no) =>
      list(`${id} truth`, [["", yes], ["not", no]], sentence.is_negated ? "not" : "", (value) => this.change(sentence, { is_negated: value !== "" }), "Whether it holds");
    const pieces = phrase(relation, role);
    const verb = pieces.findIndex((piece) => typeof piece === "string" && piece.startsWith(" is "));
    const said = verb < 0 ? [truth("it is true that", "it is not true that"), pieces] : pieces.with(verb, [truth("is", "is not"), String(pieces[verb]).slice(3)]);
    return [said, [...unused].filter((position) => subjects[position].is !== "anything").map((position) => [`, ${words(relation.roles[position].name)}: `, role(position)])];
  }

  /** @param {string} id @param {Field | undefined} field @param {string} value @param {(value: string) => unknown} commit */
  value(id, field, value, commit) {
    if (field?.scalar === "object") return button(labelOf(value), () => pickThing("Which?").then((thing) => thing && commit(thing.path)), { class: "slot", "data-key": id });
    const isText = /^(['"]).*\1$/.test(value);
    const text = isText ? value.slice(1, -1).replace(/\\(.)/g, "$1") : value;
    if (field?.choices.length) return list(id, field.choices.map((name) => [name, words(name)]), text, (chosen) => commit(quoted(chosen)), "Value");
    return textBox(id, text, (typed) => commit(isText ? quoted(typed) : String(quantity(field?.unit ?? "")(typed || "0"))), { label: id.endsWith("within") ? "Tolerance" : "Value" });
  }

  /** @param {string} id @param {FieldSentence} sentence */
  field(id, sentence) {
    const { test, field: name } = sentence;
    const field = fieldOf(sentence.subject, name);
    const fits = (/** @type {Thing} */ thing) => readableFields(thing).some(([, other]) => other.name === field?.name);
    const subject = this.subject(`${id} subject`, sentence.subject, fits, false, (chosen) => this.change(sentence, { subject: chosen }));
    const noun = name.split(".").at(-1) ?? name;
    const retest = (/** @type {Test} */ changed) => this.change(sentence, { test: changed });
    if (test.is === "flag") {
      return [subject, list(`${id} truth`, [["yes", "is"], ["", "is not"]], test.is_set ? "yes" : "", (value) => retest({ is: "flag", is_set: value !== "" }), "Whether it holds"), flagWords(noun)];
    }
    // Each control reads the test when it is used, since another may have changed it since they were drawn.
    const now = () => /** @type {Test & {value: string}} */ (sentence.test);
    const compare = (/** @type {string} */ operator) => retest(operator === "near" ? { is: "near", value: now().value, within: tolerance(now().value) } : { is: "compare", operator, value: now().value });
    const operator = this.isEffects ? "is" : list(`${id} test`, field?.scalar === "number" ? COMPARISONS : COMPARISONS.slice(-2), test.is === "near" ? "near" : test.operator, compare, "Comparison");
    const setValue = (/** @type {string} */ value) => {
      const earlier = now();
      const isDefault = earlier.is === "near" && earlier.within === tolerance(earlier.value);
      return retest(/** @type {Test} */ ({ ...earlier, value, ...(isDefault && { within: tolerance(value) }) }));
    };
    const within = test.is === "near" && ["±", this.value(`${id} within`, field, test.within, (typed) => retest({ is: "near", value: now().value, within: typed }))];
    return [`the ${fieldWords(noun)} of`, subject, operator, this.value(`${id} value`, field, test.value, setValue), within];
  }

  /** @param {Sentence} sentence @param {number} index */
  row(sentence, index) {
    const id = `${this.key.id} ${index}`;
    const relation = sentence.is === "relation" && relationNamed(sentence.name);
    const remove = () => {
      this.sentences = this.sentences.filter((other) => other !== sentence);
      this.save();
    };
    const asText = () => textBox(id, sentence.is === "text" ? sentence.text : sentence.source, (text) => (text ? this.change(sentence, { is: "text", text }) : remove()), { isLong: true, label: "Expression" });
    const parts = sentence.is === "field" ? this.field(id, sentence) : sentence.is === "relation" && relation ? this.relation(id, sentence, relation) : asText();
    const spaced = [parts].flat(Infinity).map((part) => (typeof part === "string" ? part.replace(/^,/, "").trim() && element("span", {}, part.replace(/^,/, "").trim()) : part));
    return element(".sentence", {}, element(".said", {}, index > 0 && element("span.and", {}, "and"), spaced), tool("remove", `Remove sentence ${index + 1}`, remove));
  }

  /** What can be said of a thing. @param {Thing} thing @param {Toml} values @returns {[title: string, doc: string, Sentence][]} */
  offers(thing, values) {
    /** @type {Subject} */
    const subject = { is: "one", name: thing.name };
    const label = labelOf(thing.name);
    // What few things can do is more likely meant than what all can, such as lying on something.
    const commonness = (/** @type {Relation} */ { roles }) => Math.min(...roles.filter(({ needs }) => provides(thing, needs)).map(({ needs }) => board.things.filter((other) => provides(other, needs)).length), Infinity);
    const ranked = board.vocabulary.relations.filter((relation) => relation.is_offered).map((relation) => ({ relation, rank: commonness(relation) }));
    const relations = ranked.sort((one, other) => one.rank - other.rank || 0).flatMap(({ relation }) => relation.roles.flatMap(({ name, needs }, position) => {
      if (!provides(thing, needs) || !(relation.phrase === "" || relation.phrase.includes(`{${name}}`))) return [];
      const title = phrase(relation, (other) => (other === position ? label : "…")).join("");
      const subjects = relation.roles.map((_, other) => (other === position ? subject : { is: "anything" }));
      return [[title, plain(relation.doc), { is: "relation", name: relation.name, is_negated: false, subjects }]];
    }));
    const isSayable = (/** @type {[string, Field]} */ [, field]) => !this.isOnlyRelations && !field.is_list && field.scalar !== "vector" && (field.scalar !== "object" || this.isEffects);
    // An answer must follow from what a trainee can see.
    const fields = readableFields(thing).filter(([, field]) => !field.is_hidden || this.key.path.at(-1) !== "answer").filter(isSayable).map(([name, field]) => {
      const now = Object.values(values).find((own) => field.name in own)?.[field.name];
      const value = field.scalar === "text" ? quoted(now ?? "") : field.scalar === "object" ? thing.path : String(now ?? 0);
      const operator = this.isEffects ? "=" : "==";
      const test = field.scalar === "flag" ? { is: "flag", is_set: !now } : field.scalar === "number" && !this.isEffects ? { is: "near", value, within: tolerance(value) } : { is: "compare", operator, value };
      const title = field.scalar === "flag" ? `${label} is ${now ? "not " : ""}${flagWords(field.name)}` : `the ${fieldWords(field.name)} of ${label} is …`;
      return [title, plain(field.doc), { is: "field", subject, field: name, test }];
    });
    return /** @type {[string, string, Sentence][]} */ ([...relations, ...fields]);
  }

  async add() {
    const thing = await pickThing("What is it about?", (candidate) => candidate.capacities.length > 0 && !thingNamed(candidate.owner)?.is_person);
    if (!thing) return;
    const offers = this.offers(thing, await request(`values/${encodeURIComponent(thing.name)}`));
    /** @type {Sentence | undefined} */
    const sentence = await ask(`What about ${labelOf(thing.name)}?`, (close) => searchable("Search", (search) => offers.filter(([title, doc]) => matches(`${title} ${doc}`, search))
      .map(([title, doc, offered]) => () => choice(title, doc, () => close(offered)))).parts, "aside");
    if (!sentence || (this.isEffects && !(await this.complete(sentence)))) return;
    this.sentences.push(sentence);
    await this.save();
  }

  /** An effect cannot be about "anything", so the author names each thing in its phrase. @param {Sentence} sentence */
  async complete(sentence) {
    const relation = sentence.is === "relation" ? relationNamed(sentence.name) : undefined;
    for (const [position, { name, needs }] of relation?.roles.entries() ?? []) {
      if (sentence.is !== "relation" || exampleOf(sentence.subjects[position]) || !relation?.phrase.includes(`{${name}}`)) continue;
      const other = await pickThing(`Which ${words(name)}?`, (thing) => provides(thing, needs));
      if (!other) return false;
      sentence.subjects[position] = { is: "one", name: other.name };
    }
    return true;
  }
}

/** @param {Key} key @param {string} label It names the edit in the history. @param {"condition" | "effects" | "relations"} kind */
export function sentenceList(key, label, kind = "condition") {
  const editor = new Editor(key, label, kind !== "condition", kind === "relations");
  const adding = action("add", "Add a sentence", () => editor.add(), "link");
  adding.dataset.key = `${key.id} add`;
  return element(".sentences", { "data-sentences": key.path.at(-1) }, editor.sentences.map((sentence, index) => editor.row(sentence, index)), adding);
}
