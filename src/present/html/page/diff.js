// Makes the verdicts in a diff's tables stand out.
import { all } from "flowprof/dom.js";

for (const cell of all(document, "td.text:not(:first-child)", HTMLElement)) {
  if (cell.textContent === "better" || cell.textContent === "worse") {
    cell.classList.add(cell.textContent);
  }
}
