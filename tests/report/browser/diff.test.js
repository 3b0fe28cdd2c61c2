import assert from "node:assert/strict";
import { test } from "node:test";
import { HOSTILE, assertShows, json, madeUp, rowsOf, visit, written } from "./support.js";

function run(name, ms) {
  return madeUp(name, "thread = trace.thread('main')",
    "for i in range(1, 500):",
    `    end = 10 * i + ${ms} + i % 3 / 100`,
    "    thread.born(10 * i, 'cam', i).span(10 * i, end, HOSTILE, i).done(end, 'out', i)");
}

test("a diff shows both sides, with the figures of the JSON", () => {
  const sides = [run("old", 2), run("new", 6)];
  return visit(written("diff", "--html", ...sides), async (page) => {
    const mean = (await rowsOf(page, "#paths")).find((row) => row.figure === "mean");
    assert.deepEqual([mean.old, mean.new, mean.verdict], ["2.01 ms", "6.01 ms", "worse"]);
    assertShows(mean.new, json("summary", "new").paths[0].latency_mean_ns);
    const [old, fresh] = await page.locator(".stack i").evaluateAll(
      (bars) => bars.map((bar) => bar.getBoundingClientRect().width));
    assert(Math.abs(fresh / old - 3) < 0.05);
    assert.deepEqual(await page.locator("#paths .legend b").allTextContents(), ["work"]);
    assert.equal((await rowsOf(page, "#stages"))[0].stage, HOSTILE);
    assert.equal(await page.locator("#paths td.worse").count(), 3);
    assert.equal(await page.locator("img").count(), 0);
  });
});
