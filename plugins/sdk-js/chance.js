// An object's seeded stream: SplitMix64, so that many draws cost one question to the host.

import host from "storm:plugin/host@0.1.0";

/** @param {import("./storm.js").Id} id @param {bigint | null} state Null at first. @returns {bigint} */
export function nextState(id, state) {
  return BigInt.asUintN(64, (state ?? host.chance(id)) + 0x9e3779b97f4a7c15n);
}

/** @param {bigint} state @returns {number} From 0 up to 1. */
export function fractionOf(state) {
  let mixed = BigInt.asUintN(64, (state ^ (state >> 30n)) * 0xbf58476d1ce4e5b9n);
  mixed = BigInt.asUintN(64, (mixed ^ (mixed >> 27n)) * 0x94d049bb133111ebn);
  return Number((mixed ^ (mixed >> 31n)) >> 11n) / 2 ** 53;
}
