import assert from "node:assert/strict";
import { test } from "node:test";
import {
  CORPUS, HOSTILE, assertShows, json, madeUp, needsCorpus, recorded, rowsOf, visit, written,
} from "./support.js";

async function checkAgainstJson(page, trace) {
  const summary = json("summary", trace);
  const stages = await rowsOf(page, "#stages");
  assert.deepEqual(stages.map((row) => row.stage), summary.stages.map((row) => row.name));
  for (const [i, stage] of summary.stages.entries()) {
    assertShows(stages[i].calls, stage.calls);
    for (const key of ["self", "p50", "p99", "max", "total"]) {
      assertShows(stages[i][key], stage[`${key}_ns`]);
    }
  }
  const paths = await rowsOf(page, "#verdict");
  assert(paths.length > 0);
  for (const row of paths) {
    const path = summary.paths.find((p) => p.source === row.source && p.sink === row.sink);
    assertShows(row.items, path.items);
    assertShows(row.fps, path.fps);
    assertShows(row["latency p50"], path.latency_p50_ns);
    assertShows(row.p99, path.latency_p99_ns);
  }
  const heading = await page.locator("#causes h3").first().textContent();
  const why = json("why", trace).paths.find((p) => heading.startsWith(`${p.source} → ${p.sink} `));
  const causes = await rowsOf(page, "#causes");
  assertShows(causes.pop().mean, why.latency_mean_ns);
  assert(causes.length > 0);
  for (const row of causes) {
    const cause = why.causes.find((c) => (c.stage ?? "-") === row.stage && c.kind === row.kind);
    assertShows(row.mean, cause.mean_ns);
  }
}

/** 200 items of 2 ms, of which number 50 takes 9 ms and number 150 takes 7 ms. */
function spiky() {
  return madeUp("spiky.flowprof",
    "trace.metadata[HOSTILE] = HOSTILE",
    "thread = trace.thread(HOSTILE)",
    "for i in range(200):",
    "    end = 10 * i + {50: 9, 150: 7}.get(i, 2)",
    "    thread.born(10 * i, 'cam', i + 1).span(10 * i, end, HOSTILE, i + 1)",
    "    thread.done(end, 'out', i + 1)",
    "for i in range(9):",
    "    trace.thread('other').span(3000 + 10 ** i / 1e5, 3000 + 2 * 10 ** i / 1e5, f'step{i}')");
}

test("a GStreamer recording shows the figures of the JSON", () => {
  const trace = recorded();
  return visit(written("report", trace), async (page) => {
    assert.match(await page.locator("#verdict p").first().textContent(), /^detect limits/);
    await checkAgainstJson(page, trace);
    const gains = json("whatif", trace).gains;
    assert.deepEqual((await rowsOf(page, "#gains")).map((row) => row["speed up"]),
      gains.map((gain) => gain.stage));
  });
});

test("so does a MediaPipe file", needsCorpus, () => {
  const trace = `${CORPUS}/mediapipe/homingos_trace0_a.binarypb`;
  return visit(written("report", trace), (page) => checkAgainstJson(page, trace));
});

test("a click or a key on a spike opens its waterfall", () =>
  visit(written("report", spiky()), async (page) => {
    const opening = page.locator(".chosen p").first(), spikes = page.locator(".spike");
    assert.match(await opening.textContent(), /^cam:50 took 9.00 ms/);
    await spikes.nth(1).click({ force: true });
    assert.match(await opening.textContent(), /^cam:150 took 7.00 ms/);
    await spikes.first().focus();
    await page.keyboard.press("Enter");
    assert.match(await opening.textContent(), /^cam:50 took/);
  }));

test("stages sort across units, and are searched", () =>
  visit(written("report", spiky()), async (page) => {
    const names = async () => (await rowsOf(page, "#stages")).map((row) => row.stage);
    const steps = [...Array(9).keys()].map((i) => `step${i}`);
    await page.locator("#stages input").first().fill("STEP");
    const heading = page.locator("#stages th button", { hasText: "max" }).first();
    await heading.click();
    assert.deepEqual(await names(), [...steps].reverse());
    await heading.press("Enter");
    assert.deepEqual(await names(), steps);
  }));

test("names stay text", () =>
  visit(written("report", spiky()), async (page) => {
    await page.locator(".spike").nth(1).click({ force: true });
    for (const place of ["#causes", ".chosen", "#stages", "#origin"]) {
      assert((await page.locator(place).textContent()).includes(HOSTILE), place);
    }
    assert.equal(await page.locator("img").count(), 0);
    assert.equal(await page.title(), "spiky.flowprof - flowprof");
  }));

test("it reads without scripts, in the dark and on a narrow window", () => {
  const trace = spiky();
  return visit(written("report", trace), async (page) => {
    assert(await page.locator("#stages td", { hasText: "step8" }).first().isVisible());
    assert(await page.locator(".waterfall").isVisible());
    assert.deepEqual(await page.evaluate(() => [document.documentElement.scrollWidth,
      getComputedStyle(document.body).backgroundColor]), [360, "rgb(14, 17, 22)"]);
  }, { javaScriptEnabled: false, colorScheme: "dark", viewport: { width: 360, height: 700 } });
});

test("an empty trace and one of one span raise no error", async () => {
  for (const lines of [[], ["trace.thread('main').span(1, 2, 'only')"]]) {
    await visit(written("report", madeUp("small.flowprof", ...lines)), async (page) => {
      const verdict = await page.locator("#verdict").textContent();
      assert.match(verdict, lines.length ? /only/ : /no events/);
    });
  }
});
