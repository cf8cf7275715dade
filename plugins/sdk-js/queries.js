// The `cx` of `check`, and the loop that hands it to each request.

import host from "storm:plugin/host@0.1.0";
import { readInstances } from "./batches.js";
import { requireInstance } from "./options.js";
import { output, show } from "./output.js";
import { Interface } from "./records.js";
import { checked } from "./scalars.js";
import { Strict } from "./strict.js";

/**
 * @typedef {import("./storm.js").Id} Id
 * @typedef {import("./storm.js").Vector} Vector
 * @typedef {import("./batches.js").Batch} Batch
 * @typedef {import("./kinds.js").Kind} Kind
 * @typedef {{ object: Id, distance: number }} Hit The ground is `NONE`.
 */

/** Questions about the world as it was when the batch was made. */
export class Queries extends Strict {
  /** The world is set up in tick 0, during which no time passes. */
  tick = 0;

  /** @param {bigint} tick */
  constructor(tick) {
    super();
    this.tick = Number(tick);
  }

  /**
   * The objects with an interface around a point, nearest first.
   * @param {Vector} centre @param {number} radius @param {Interface} wanted @returns {Id[]}
   */
  nearby(centre, radius, wanted) {
    requireInstance("`wanted`", wanted, Interface);
    return host.nearby(checked("centre", "vector", centre), checked("radius", "number", radius), wanted.id);
  }

  /** What an object would land on. @param {Id} id @param {Interface} bearing @returns {Hit} */
  below(id, bearing) {
    requireInstance("`bearing`", bearing, Interface);
    return host.below(checked("id", "object", id), bearing.id);
  }

  /** The first solid thing on the way. @param {Vector} start @param {Vector} end @returns {Hit | null} */
  castRay(start, end) {
    return host.castRay(checked("start", "vector", start), checked("end", "vector", end)) ?? null;
  }

  /**
   * The length of the way that `travel` would take.
   * @param {Id} walker @param {Id} goal @param {Vector} place @param {number} within @returns {number | null}
   */
  pathLength(walker, goal, place, within) {
    const ids = [checked("walker", "object", walker), checked("goal", "object", goal)];
    const end = [checked("place", "vector", place), checked("within", "number", within)];
    return host.pathLength(...ids, ...end) ?? null;
  }

  /** Writes a line to the host's log. @param {unknown} line */
  log(line) {
    output.write(show(line));
  }
}

/** @param {Kind} kind @param {Batch} batch @returns {number[]} */
export function judge(kind, batch) {
  const [cx, { name, wordings }] = [new Queries(batch.tick), kind.record];
  return readInstances(kind, batch).map((instance) => {
    const code = instance.check(cx) ?? null;
    const position = wordings.findIndex((wording) => wording.code === code);
    if (code !== null && position < 0) throw new Error(`\`${name}\` has no wording \`${show(code)}\``);
    return position + 1;
  });
}
