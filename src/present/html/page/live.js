// Keeps the page of `serve` fresh, and says so when it cannot.
import { all, make } from "flowprof/dom.js";

const PERIOD_MS = 1000;
const PATIENCE_MS = 5000;

const status = make("span", { className: "remark alarm", role: "status" });
const pause = make("button", { textContent: "Pause", ariaPressed: "false" });
pause.onclick = () => {
  pause.ariaPressed = String(pause.ariaPressed === "false");
};
document.querySelector("nav")?.replaceWith(status, pause);

/** @returns {Promise<Element>} */
async function fetchMain() {
  const response = await fetch(location.href, {
    headers: { Accept: "text/html" },
    signal: AbortSignal.timeout(PATIENCE_MS),
  });
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const main = page.querySelector("main");
  if (!response.ok || !main) throw new Error(response.statusText);
  return main;
}

/**
 * Each table stays scrolled to where it was.
 * @param {Element} fresh
 */
function show(fresh) {
  const places = new Map(all(document, ".table", HTMLElement).map(
    (table) => [table.parentElement?.id, { left: table.scrollLeft, top: table.scrollTop }]));
  document.querySelector("main")?.replaceWith(fresh);
  for (const table of all(fresh, ".table", HTMLElement)) {
    table.scrollTo(places.get(table.parentElement?.id));
  }
}

async function refresh() {
  const isInUse = document.activeElement?.closest("main") || getSelection()?.toString();
  if (pause.ariaPressed === "false" && !document.hidden && !isInUse) {
    const fresh = await fetchMain().catch(() => null);
    if (fresh) show(fresh);
    status.textContent = fresh ? "" : "No answer: these figures are old";
  } else {
    status.textContent = "Paused";
  }
  setTimeout(refresh, PERIOD_MS);
}

setTimeout(refresh, PERIOD_MS);
