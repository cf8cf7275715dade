// Why a tree node is called, and what it can answer.

import { Strict } from "./strict.js";

/** What `tick` and `halt` give: a `Status`, or the result of one of the methods of their `cx`. */
export class Answer {
  /** @param {string} name @param {number} code The low byte in `storm.wit`. @param {number} [detail] */
  constructor(name, code, detail = 0) {
    this.name = name;
    this.bits = code + 256 * detail;
    Object.freeze(this);
  }
}

/** A misspelt member throws. @template T @param {string} name @param {T} members @returns {Readonly<T>} */
function enumeration(name, members) {
  const { prototype } = Object.defineProperty(class extends Strict {}, "name", { value: name });
  return Object.freeze(Object.setPrototypeOf(members, prototype));
}

export const Status = enumeration("Status", {
  SUCCESS: new Answer("success", 1),
  FAILURE: new Answer("failure", 2),
  RUNNING: new Answer("running", 3),
  SKIPPED: new Answer("skipped", 4),
});

export const Cue = enumeration("Cue", {
  /** It was not running. Memory outlasts a node's end, so this is when to reset what should not. */
  START: "start",
  /** It was running. */
  TICK: "tick",
  HALT: "halt",
  /** It was halted in an earlier tick, and has yet to stop. */
  STOPPING: "stopping",
  /** The child that it ticked, or its request, came to `cx.heard`. */
  HEARD: "heard",
  CHILD_HALTED: "child_halted",
});
