// What every kind may ask the host to do.

import { Message } from "./records.js";
import { number, object, text, vector } from "./storm.js";

export const OPERATIONS = Object.fromEntries(Object.entries({
  finish: {},
  fail: { code: text() },
  establish: {},
  notice: { code: text() },
  end: {},
  detach: {},
  remove: {},
  place: { position: vector({ unit: "m" }) },
  shift: { offset: vector({ unit: "m" }), spin: number({ unit: "rad" }) },
  face: { goal: object() },
  travel: {
    goal: object(), place: vector({ unit: "m" }), within: number({ unit: "m" }),
    speed: number({ unit: "m/s" }),
  },
}).map(([name, fields]) => [name, new Message("storm:host@1", name, { fields })]));
