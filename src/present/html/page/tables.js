// Sorts and searches tables by what their cells show.
import { all, make } from "flowprof/dom.js";

const ROWS_TO_SORT = 3;
const ROWS_TO_SEARCH = 8;

/** @type {Record<string, number>} */
const UNITS = { us: 1e3, ms: 1e6, s: 1e9, kB: 1e3, MB: 1e6, GB: 1e9 };

/**
 * NaN for an unknown figure.
 * @param {string} text such as "1,250", "20.1 ms", "<1%" or "2.50 GB/s"
 * @returns {number}
 */
function magnitude(text) {
  const match = /(<?)([-+]?[\d,.]*\d(?:e[-+]?\d+)?) ?([a-zA-Z]*)/.exec(text);
  if (!match) return NaN;
  return Number(match[2].replaceAll(",", "")) * (UNITS[match[3]] ?? 1) * (match[1] ? 0.5 : 1);
}

/**
 * @param {HTMLTableElement} table
 * @param {HTMLTableCellElement} heading
 */
function sortBy(table, heading) {
  const isText = heading.classList.contains("text");
  const ascends = heading.ariaSort ? heading.ariaSort === "descending" : isText;
  const sign = ascends ? 1 : -1;
  const collator = new Intl.Collator("en", { numeric: true });
  const rows = [...table.tBodies[0].rows].map((row) => {
    const text = row.cells[heading.cellIndex].textContent ?? "";
    return { row, text, value: magnitude(text) };
  });
  rows.sort((a, b) => isText
    ? sign * collator.compare(a.text, b.text)
    : Number(isNaN(a.value)) - Number(isNaN(b.value)) || sign * (a.value - b.value) || 0);
  table.tBodies[0].append(...rows.map(({ row }) => row));
  for (const other of all(table, "th", HTMLElement)) other.ariaSort = null;
  heading.ariaSort = ascends ? "ascending" : "descending";
}

/** @param {HTMLTableElement} table */
function offerSorting(table) {
  for (const heading of all(table, "th:not(.drawn)", HTMLTableCellElement)) {
    heading.replaceChildren(make("button", {
      textContent: heading.textContent,
      onclick: () => sortBy(table, heading),
    }));
  }
}

/** @param {HTMLTableElement} table */
function offerSearch(table) {
  const name = table.tHead?.rows[0].cells[0].textContent;
  const box = make("input", { type: "search", className: "filter" });
  box.ariaLabel = box.placeholder = `Search by ${name}`;
  box.oninput = () => {
    const wanted = box.value.toLowerCase();
    for (const row of table.tBodies[0].rows) {
      row.hidden = !all(row, ".text:not(.drawn)", HTMLElement)
        .some((cell) => cell.textContent?.toLowerCase().includes(wanted));
    }
  };
  table.parentElement?.before(box);
}

/** @param {ParentNode} parent */
export function enlivenTables(parent) {
  for (const table of all(parent, "table:not(.in-order)", HTMLTableElement)) {
    const rows = table.tBodies[0]?.rows.length ?? 0;
    if (rows >= ROWS_TO_SORT) offerSorting(table);
    if (rows >= ROWS_TO_SEARCH && table.querySelector("th.text:first-child")) offerSearch(table);
  }
}
