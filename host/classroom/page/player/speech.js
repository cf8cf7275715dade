// Reads instructions and messages aloud with the browser's voices, and shows each as a caption.

import { element, iconButton, language, setting, text } from "./controls.js";

/** With no voice, a caption stays for about as long as it would take to say. */
const CAPTION_MILLISECONDS = { least: 2500, eachSign: 70 };

/** A voice on the device comes first, since another sends the text to its maker. */
function findVoice() {
  const tagOf = (/** @type {SpeechSynthesisVoice} */ voice) => voice.lang.replace("_", "-").toLowerCase();
  const voices = globalThis.speechSynthesis?.getVoices() ?? [];
  const rank = (/** @type {SpeechSynthesisVoice} */ voice) => 2 * Number(voice.localService) + Number(tagOf(voice) === language.toLowerCase());
  const speaking = voices.filter((voice) => tagOf(voice).split("-")[0] === language.split("-")[0]);
  return speaking.sort((one, other) => rank(other) - rank(one))[0];
}

export class Speech {
  /** Screen readers have the same words from the live regions. */
  caption = element("p.caption", { id: "caption", dir: "auto", "aria-hidden": "true" });
  control = iconButton("speak", text("speak"), () => this.#switchTo(!this.#isOn), { id: "speak", "data-flat": true });
  #isOn = setting("speech") === "on";
  #instruction = "";
  /** @type {string[]} */
  #others = [];
  /** The first is being said. @type {string[]} */
  #queue = [];
  /** @type {?SpeechSynthesisUtterance} */
  #utterance = null;
  #timer = 0;

  constructor() {
    this.control.ariaPressed = String(this.#isOn);
    // Some browsers load their voices only once they are asked for.
    findVoice();
  }

  /** Says what is new. A new instruction cuts off what is being said. @param {string} instruction @param {string[]} others */
  update(instruction, others) {
    const news = others.filter((words) => !this.#others.includes(words));
    const hasMovedOn = instruction !== this.#instruction;
    this.#instruction = instruction;
    this.#others = others;
    if (!this.#isOn) return;
    if (hasMovedOn) return this.#start([...news, instruction]);
    if (this.#queue.length > 0) this.#queue.push(...news);
    else if (news.length > 0) this.#start(news);
  }

  /** @param {boolean} isOn */
  #switchTo(isOn) {
    this.#isOn = isOn;
    this.control.ariaPressed = String(isOn);
    setting("speech", isOn ? "on" : "off");
    this.#start(isOn ? [this.#instruction, findVoice() ? "" : text("no-voice")] : []);
  }

  /** @param {string[]} queue */
  #start(queue) {
    clearTimeout(this.#timer);
    this.#utterance = null;
    globalThis.speechSynthesis?.cancel();
    this.#queue = queue.filter(Boolean);
    this.#sayFirst();
  }

  #sayFirst() {
    const [words] = this.#queue;
    this.caption.textContent = words ?? "";
    if (words === undefined) return;
    const goOn = () => {
      this.#queue.shift();
      this.#sayFirst();
    };
    const showOnly = () => {
      this.#timer = setTimeout(goOn, CAPTION_MILLISECONDS.least + words.length * CAPTION_MILLISECONDS.eachSign);
    };
    const voice = findVoice();
    if (!voice) return showOnly();
    const utterance = Object.assign(new SpeechSynthesisUtterance(words), { voice, lang: voice.lang });
    utterance.onend = () => utterance === this.#utterance && goOn();
    utterance.onerror = () => utterance === this.#utterance && showOnly();
    this.#utterance = utterance;
    speechSynthesis.speak(utterance);
  }
}
