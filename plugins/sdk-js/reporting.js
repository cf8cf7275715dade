// Carries what a plugin throws to the host's log.

import host from "storm:plugin/host@0.1.0";
import { show } from "./output.js";

/** A trap carries no message, so it goes ahead through the log. @template T @param {() => T} call */
export function reporting(call) {
  try {
    return call();
  } catch (thrown) {
    const isError = thrown instanceof Error;
    const places = [...(isError ? String(thrown.stack) : "").matchAll(/\/([^\s()]+:\d+):\d+/g)];
    const place = places.map((match) => match[1]).find((file) => !file.startsWith("sdk/"));
    const what = isError ? `${thrown.name}${place ? ` at ${place}` : ""}: ${thrown.message}` : show(thrown);
    host.log("error", `it threw ${what}`);
    throw thrown;
  }
}
