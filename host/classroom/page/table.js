// A table that is sorted by a click on a heading.

import { make } from "./elements.js";

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} label
 * @property {(row: Row) => unknown} cell
 * @property {(row: Row) => number | string | null} key Rows with no key come last.
 * @property {boolean} [rises] The first click puts the least first.
 */

/** @typedef {{column: number, rises: boolean}} Order */

/**
 * By the table's name, since a table is built anew whenever its data changes.
 * @type {Map<string, Order>}
 */
const orders = new Map();

/** @param {number | string | null} one @param {number | string | null} other @param {boolean} rises */
function compare(one, other, rises) {
  if (one === null || other === null) return Number(one === null) - Number(other === null);
  const language = document.documentElement.lang;
  const sign = typeof one === "string" ? one.localeCompare(String(other), language, { numeric: true }) : one - Number(other);
  return rises ? sign : -sign;
}

/**
 * The first column holds the rows' headings, and sorts them until another is chosen.
 * @template Row
 * @param {string} name
 * @param {Row[]} rows
 * @param {Column<Row>[]} columns
 */
export function sortable(name, rows, columns) {
  const body = make("tbody");
  const order = () => orders.get(name) ?? { column: 0, rises: true };
  const headings = columns.map((column, position) => {
    const onclick = () => {
      orders.set(name, { column: position, rises: order().column === position ? !order().rises : Boolean(column.rises) });
      show();
    };
    return make("th", { scope: "col" }, make("button.sort", { type: "button", onclick }, column.label));
  });
  /** @param {Row} row */
  const line = (row) => make("tr", {}, columns.map(({ cell }, position) => (position === 0 ? make("th", { scope: "row" }, cell(row)) : make("td", {}, cell(row)))));

  function show() {
    const { column, rises } = order();
    const { key } = columns[column];
    headings.forEach((heading, position) => (heading.ariaSort = position !== column ? null : rises ? "ascending" : "descending"));
    body.replaceChildren(...[...rows].sort((one, other) => compare(key(one), key(other), rises)).map(line));
  }

  show();
  return make("table", {}, make("thead", {}, make("tr", {}, headings)), body);
}
