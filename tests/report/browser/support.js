// What the browser tests share: traces, flowprof, and pages that must stay quiet and offline.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const SOURCE = fileURLToPath(new URL("../../..", import.meta.url));
export const BUILD = process.env.FLOWPROF_BUILD;
export const FLOWPROF = path.join(BUILD, "bin/flowprof");
export const CORPUS = process.env.FLOWPROF_CORPUS ?? path.join(SOURCE, "../shared/data");
export const needsCorpus = { skip: !fs.existsSync(CORPUS) && `no corpus at ${CORPUS}` };
export const HOSTILE = "</script><img src=x onerror=document.title='broken'>";

const folder = fs.mkdtempSync(path.join(os.tmpdir(), "flowprof-test-"));
process.on("exit", () => fs.rmSync(folder, { recursive: true }));

/** Runs it in a scratch folder, and gives its output. */
export function flowprof(...argv) {
  return execFileSync(FLOWPROF, argv, { cwd: folder, encoding: "utf8", maxBuffer: 1 << 28 });
}

export function json(command, ...argv) {
  return JSON.parse(flowprof(command, "--json", ...argv));
}

/** Saves what the lines of Python do to `trace`, a Trace of tests/support/tracefile.py. */
export function madeUp(name, ...lines) {
  const program = ["import pathlib, tracefile", "trace = tracefile.Trace()",
    `HOSTILE = ${JSON.stringify(HOSTILE)}`, ...lines, `trace.save(pathlib.Path("${name}"))`];
  execFileSync(process.env.PYTHON ?? "python3", ["-B", "-c", program.join("\n")],
    { cwd: folder, env: { ...process.env, PYTHONPATH: path.join(SOURCE, "tests/support") } });
  return name;
}

/** Two live cameras into a mixer, one of them through a stage that cannot keep up. */
export function recorded() {
  const camera = (name) => `videotestsrc name=${name} is-live=true num-buffers=45 ! ` +
    "video/x-raw,width=64,height=48,framerate=30/1";
  const pipeline = `compositor name=mix ! fakesink name=out ${camera("cam0")} ! queue ! mix. ` +
    `${camera("cam1")} ! queue name=backlog max-size-buffers=3 leaky=downstream ! ` +
    "identity name=detect sleep-time=60000 ! mix.";
  flowprof("record", "-q", "-o", "gst.flowprof", "--", "gst-launch-1.0", "-q",
    ...pipeline.split(" "));
  return "gst.flowprof";
}

/** Gives the URL of what `flowprof ...argv -o FILE` writes. */
export function written(...argv) {
  flowprof(...argv, "-o", "page.html");
  return pathToFileURL(path.join(folder, "page.html")).href;
}

function findChromium() {
  const found = process.env.PATH.split(":").map((at) => path.join(at, "chromium"))
    .find(fs.existsSync);
  assert(found, "chromium is not on PATH");
  return found;
}

/** Lets `use` drive the page, and fails if that logs a complaint or asks for anything else. */
export async function visit(url, use, options = {}) {
  const browser = await chromium.launch({ executablePath: findChromium() });
  try {
    const page = await browser.newPage({ viewport: { width: 1280, height: 900 }, ...options });
    const faults = [];
    page.on("console", (message) => faults.push(message.text()));
    page.on("pageerror", (error) => faults.push(String(error)));
    page.on("request", (request) => {
      if (request.url() !== url && !request.url().startsWith("data:")) faults.push(request.url());
    });
    await page.goto(url);
    await use(page, faults);
    assert.deepEqual(faults, []);
  } finally {
    await browser.close();
  }
}

/** The visible rows of the first table under `selector`, as objects by column title. */
export function rowsOf(page, selector) {
  return page.locator(`${selector} table`).first().evaluate((table) => {
    const titles = [...table.tHead.rows[0].cells].map((cell) => cell.textContent);
    return [...table.tBodies[0].rows].filter((row) => !row.hidden).map(
      (row) => Object.fromEntries([...row.cells].map((cell, i) => [titles[i], cell.textContent])));
  });
}

/** A figure such as "20.1 ms" or "1,250" is `value`, to the last digit that it shows. */
export function assertShows(text, value) {
  if (value === null) return assert.equal(text, "-");
  const [, digits, decimals, unit] =
    /^([\d,]+(?:\.(\d+))?) ?(\S*)$/.exec(text) ?? assert.fail(text);
  const scale = { "": 1, ns: 1, us: 1e3, ms: 1e6, s: 1e9, "%": 0.01 }[unit];
  const error = Math.abs(Number(digits.replaceAll(",", "")) - value / scale);
  assert(error <= 0.5001 * 10 ** -(decimals?.length ?? 0), `${text} is not ${value}`);
}
