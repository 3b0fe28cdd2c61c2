// The graph's groups open and close, by mouse and by keyboard, with no script.
import assert from "node:assert/strict";
import test from "node:test";
import { madeUp, visit, written } from "./support.js";

test("a group opens without scripts, and the page keeps its width", async () => {
  const trace = madeUp("bins.flowprof",
    "thread = trace.thread('main').born(0, 'cam', 1)",
    "for time, stage in enumerate(['bin:a', 'bin:b', 'bin:c', *'defghijk']):",
    "    thread.span(time, time + 1, stage, 1)",
    "thread.done(11, 'out', 1)");
  await visit(written("report", trace), async (page) => {
    const names = () => page.locator("#graph .box:not(.outside) .name:visible").allTextContents();
    const overview = ["cam", "bin", ..."defghijk", "out"];
    assert.deepEqual(await names(), overview);
    assert.equal((await page.locator("#graph").boundingBox()).width, 384);
    await page.locator("#graph .overview a").click();
    assert.deepEqual(await names(), ["a", "b", "c"]);
    await page.locator("#graph .trail a").press("Enter");
    assert.deepEqual(await names(), overview);
    await page.locator("#graph .overview a").press("Enter");
    assert.deepEqual(await names(), ["a", "b", "c"]);
  }, { javaScriptEnabled: false, viewport: { width: 400, height: 800 } });
});

test("the words in a box fit it, and keep apart", () => {
  const trace = madeUp("wide.flowprof",
    "thread = trace.thread('main').born(0, 'cam', 1).span(0, 100, 'decode3', 1)",
    "thread.span(100, 112, 'OpenCvVideoDecoderCalculator', 1).done(112, 'decode3', 1)");
  return visit(written("report", trace), async (page) => {
    const boxes = await page.locator("#graph .box:visible").evaluateAll((all) => all.map((box) =>
      [...box.querySelectorAll("rect, text")].map((part) => part.getBBox())
        .map(({ x, width }) => [x, x + width])));
    assert.equal(boxes.length, 3);
    for (const [rect, name, line, share] of boxes) {
      assert(name[1] <= rect[1] - 4, `${name} in ${rect}`);
      assert(!share || line[1] + 2 <= share[0], `${line} beside ${share}`);
    }
  });
});
