import assert from "node:assert/strict";
import { test } from "node:test";
import { CORPUS, assertShows, json, needsCorpus, rowsOf, visit, written } from "./support.js";

const NARROW = { viewport: { width: 400, height: 800 }, colorScheme: "dark" };

async function assertFits(page) {
  assert.equal(await page.locator("html").evaluate((root) => root.scrollWidth), 400);
}

test("Megatron shows the figures of ranks", needsCorpus, () => {
  const trace = `${CORPUS}/chakra/pairs/megatron_tp8`;
  return visit(written("report", trace), async (page) => {
    await page.locator("#ranks summary").click();
    const rows = await rowsOf(page, "#ranks");
    const caused = await page.locator(".heat > b").allTextContents();
    const { ranks } = json("ranks", trace);
    assert.equal(ranks.length, 8);
    for (const [i, rank] of ranks.entries()) {
      for (const key of ["span", "compute", "idle"]) assertShows(rows[i][key], rank[`${key}_ns`]);
      assertShows(caused[i], rank.wait_caused_ns);
    }
    await assertFits(page);
  }, NARROW);
});

test("a Kanzi profile shows the figures of resources", needsCorpus, () => {
  const trace = `${CORPUS}/kanzi/city-reconstructed.json`;
  return visit(written("report", trace), async (page) => {
    const rows = await rowsOf(page, "#resources");
    const ready = await page.locator(".falls > b").allTextContents();
    const { resources } = json("resources", trace);
    assert.equal(resources.length, 3);
    for (const [i, resource] of resources.entries()) {
      const row = rows.find((each) => each.resource.trim() === resource.url);
      for (const key of ["ready", "load", "wait"]) assertShows(row[key], resource[`${key}_ns`]);
      assertShows(ready[i], resource.ready_ns);
    }
    await assertFits(page);
  }, NARROW);
});
