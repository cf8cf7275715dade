// Takes a batch apart into instances, and the messages for them.

import { fill, split } from "./columns.js";
import { SCALARS } from "./scalars.js";
import { NONE } from "./storm.js";

/**
 * @typedef {import("./storm.js").Id} Id
 * @typedef {import("./columns.js").Column} Column
 * @typedef {import("./kinds.js").Kind} Kind
 * @typedef {import("./nodes.js").NodeKind} NodeKind
 * @typedef {import("./outbox.js").Messages} Messages
 * @typedef {{ ends: number[], objects: Id[], fields: Column[] }} Reading
 * @typedef {{ tick: bigint, objects: Id[], reasons: Uint8Array, fields: Column[], views: Reading[],
 *   inbox: Messages[] }} Batch
 */

/** @param {Kind["views"][number]} view @param {Reading} reading @returns {unknown[]} One for each row. */
function readView({ seen, optional, list }, { ends, objects, fields }) {
  const open = (id) => {
    const record = new seen.Record();
    record.id = id;
    return record;
  };
  const records = objects.map(open);
  fill(records, seen.fields, fields);
  records.forEach(Object.freeze);
  if (list) return split(records, ends);
  // A role that must be filled is empty only when a relation hears that it ended as the object has gone.
  const blank = open(NONE);
  for (const { name, scalar, isList } of seen.fields) blank[name] = isList ? [] : SCALARS[scalar].zero;
  const absent = optional ? null : Object.freeze(blank);
  return ends.map((end, row) => (end > (row > 0 ? ends[row - 1] : 0) ? records[end - 1] : absent));
}

/** @param {Kind | NodeKind} kind @param {Batch} batch @returns {any[]} */
export function readInstances({ Class, record, views }, batch) {
  const instances = batch.objects.map(() => new Class());
  fill(instances, record.fields, batch.fields);
  views.forEach((view, position) => {
    const values = readView(view, batch.views[position]);
    for (let row = 0; row < instances.length; row++) instances[row][view.name] = values[row];
  });
  return instances;
}

/**
 * @param {Kind} kind @param {Batch} batch
 * @returns {{ row: number, order: number, sender: Id, method: string, message: object }[]} In order.
 */
export function readInbox(kind, batch) {
  const letters = batch.inbox.flatMap(({ signature, rows, order, peers, arguments: columns }) => {
    const [method, { Record, fields }] = kind.handlers[signature];
    const messages = rows.map(() => new Record());
    fill(messages, fields, columns);
    const letter = (row, at) => ({ row, order: order[at], sender: peers[at], method, message: messages[at] });
    return rows.map(letter);
  });
  return letters.sort((first, second) => first.row - second.row || first.order - second.order);
}
