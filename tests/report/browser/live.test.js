import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { test } from "node:test";
import { BUILD, FLOWPROF, HOSTILE, rowsOf, visit } from "./support.js";

test("the live page follows the pipeline, and says when the server has gone", async () => {
  const server = spawn(FLOWPROF, ["serve", "--listen", "127.0.0.1:0", "--window", "2s", "--",
    `${BUILD}/bin/live_cameras`, "gate", "50", "2", HOSTILE, "20", "5"]);
  try {
    const [greeting] = await once(server.stderr, "data");
    const url = `${/http:\/\/127\.0\.0\.1:\d+/.exec(String(greeting))[0]}/`;
    await visit(url, async (page, faults) => {
      await page.locator("#sources td", { hasText: HOSTILE }).waitFor();
      server.stdin.write("s\n");
      await page.locator("#sources tr", { hasText: "stalled" }).waitFor();
      assert.equal((await rowsOf(page, "#sources"))[0].source, "gate");
      assert.equal(await page.locator("img").count(), 0);
      assert.deepEqual(faults, []);
      server.stdin.end();
      await page.getByText("No answer").waitFor();
      faults.length = 0;
    });
  } finally {
    server.stdin.end();
  }
});
