// The component's entry: it checks what the plugin exports, and gives the host its `behavior`.

import host from "storm:plugin/host@0.1.0";
import { Context } from "./context.js";
import { Kind } from "./kinds.js";
import { NodeKind } from "./nodes.js";
import { OPERATIONS } from "./operations.js";
import { requireInstance, withDefaults } from "./options.js";
import { output } from "./output.js";
import { judge } from "./queries.js";
import { Interface } from "./records.js";
import { reporting } from "./reporting.js";
// This comes before the plugin, so that none of its modules can see a clock.
import { Action, Capacity, Relation } from "./storm.js";
import { Turn } from "./turn.js";
import * as plugin from "../plugin.js";

/** @typedef {import("./batches.js").Batch} Batch */

const ABOUT = { name: "", version: "", doc: "", interfaces: [{}], kinds: [Capacity], nodes: [Action] };
if (typeof plugin.default !== "object") {
  throw new TypeError("plugin.js must have `export default { name, version, kinds: [...] }`");
}
const exported = withDefaults("the default export of plugin.js", plugin.default, ABOUT);
const { interfaces, kinds: classes, nodes: nodeClasses, ...about } = exported;
for (const defined of interfaces) requireInstance("each of `interfaces`", defined, Interface);
const kinds = classes.map((Class) => {
  const isRelation = Class.prototype instanceof Relation;
  if (!isRelation && !(Class.prototype instanceof Capacity)) {
    throw new TypeError(`\`${Class.name}\` must extend Capacity or Relation, or go in \`nodes\``);
  }
  return new Kind(Class, isRelation, Object.values(OPERATIONS));
});
const nodes = nodeClasses.map((Class) => new NodeKind(Class));
output.write = (line) => host.log("info", line.toWellFormed());

export const behavior = {
  describe() {
    for (const line of output.early) output.write(line);
    const protocols = [...interfaces, ...kinds].map((defined) => defined.protocol).filter(Boolean);
    return { ...about, protocols, kinds: [...kinds, ...nodes].map((kind) => kind.record), extras: [] };
  },
  /** @param {number} kind @param {Batch} batch */
  step(kind, batch) {
    const node = nodes[kind - kinds.length];
    return reporting(() => (node ? Turn.run(node, batch) : Context.run(kinds[kind], batch)));
  },
  /** @param {number} kind @param {Batch} batch */
  check: (kind, batch) => reporting(() => judge(kinds[kind], batch)),
};
