// A capacity, a relation through which people act on it, and a node for behavior trees. Make them your own.
//
// Storm keeps the declared fields between calls, and nothing else. Numbers are in SI units.

import { Capacity, Condition, Hand, Humanoid, Relation, Switch, TICK } from "./sdk/storm.js";
import { number, protocol, role, view } from "./sdk/storm.js";

/** @import { Context, Declaration } from "./sdk/storm.js" */

const Greased = protocol("bearing@1", {
  doc: "Uses up its grease while its object is switched on.",
  fields: {
    grease: number({ doc: "What is left.", unit: "%", default: "100 %", min: "0", max: "100 %" }),
    lasts: number({ doc: "How long a filling lasts.", unit: "s", default: "10 s", min: "1 s" }),
  },
  commands: { refill: { doc: "Fills it up." } },
});

class Bearing extends Capacity {
  static doc = "Uses up its grease while its object is switched on.";
  static implements = [Greased];
  static fields = {
    // The standard switch of the same object. `watch` wakes the bearing when it is thrown.
    switch: view(Switch, { optional: true, watch: true }),
  };
  static handles = { onRefill: Greased.commands.refill };

  /** @param {Declaration} kind */
  static declare(kind) {
    kind.guard("switch_on", "self.grease > 0", "dry", "the bearing of {self} is dry");
    kind.wording("squeals", "{self} squeals: its bearing has run dry");
  }

  /** @param {Context} cx */
  step(cx) {
    if (!this.switch?.on || this.grease === 0) return;
    if (cx.timerRang) this.grease = Math.max(this.grease - TICK / this.lasts, 0);
    if (this.grease > 0) {
      cx.wakeNextTick();
    } else {
      cx.notice("squeals");
    }
  }

  /** @param {{}} _command @param {Context} cx */
  onRefill(_command, cx) {
    this.grease = 1;
    cx.wakeNextTick();
  }
}

class Greasing extends Relation {
  static doc = "Greases a bearing, with a free hand.";
  static phrase = "{actor} greases {part}";
  static fields = {
    actor: role(Humanoid, { actor: true }),
    part: role(Greased, { exclusive: true }),
    hand: role(Hand, { resourceOf: "actor", exclusive: true }),
  };
  static sends = [Greased.commands.refill];

  /** @param {Declaration} kind */
  static declare(kind) {
    kind.verb("grease", {
      targets: ["part"],
      reach: "part",
      when: [["part.grease < 100 %", "full", "the bearing of {part} is full"]],
      changes: ["bearing.grease"],
    });
    kind.needsFreeHand("actor");
  }

  /** @param {Context} cx */
  step(cx) {
    if (cx.after(2)) {
      cx.send(this.part.id, Greased.commands.refill);
      cx.finish();
    }
  }
}

class RunsLow extends Condition {
  static doc = "Succeeds if a bearing has less grease than this.";
  static fields = {
    part: role(Greased, { port: "required" }),
    below: number({ port: "input", unit: "%", default: "20 %" }),
  };

  /** @returns {boolean} */
  tick() {
    return this.part.grease < this.below;
  }
}

export default {
  name: "my_plugin",
  version: "0.1.0",
  interfaces: [Greased],
  kinds: [Bearing, Greasing],
  nodes: [RunsLow],
};
