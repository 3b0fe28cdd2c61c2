import assert from "node:assert/strict";
import { test } from "node:test";
import { HOSTILE, flowprof, json, madeUp, visit, written } from "./support.js";

const FIRST_ID = 2n ** 63n;

/** Each frame forks to two threads and is joined again. Frame 5 is the slowest, at 8 ms. */
function forked() {
  return madeUp("it's $forked.flowprof",
    "cam, left, right, mix = (trace.thread(name) for name in ('cam', 'left', 'right', 'mix'))",
    "for i in range(10):",
    "    t, frame, slow = 10 * i, 2**63 + 4 * i + 1, 3 * (i == 5)",
    "    cam.begin(t, 'cam', frame).born(t, 'cam', frame).end(t + 1)",
    "    left.begin(t + 2, HOSTILE, frame).derive(t + 2, frame + 1, frame).end(t + 3 + slow)",
    "    right.begin(t + 2, 'track', frame).derive(t + 2, frame + 2, frame).end(t + 3)",
    "    mix.derive(t + 4 + slow, frame + 3, frame + 1, frame + 2)",
    "    mix.span(t + 4 + slow, t + 5 + slow, 'mix', frame + 3)",
    "    mix.done(t + 5 + slow, 'mix', frame + 3).release(t + 9, frame, frame + 1, frame + 2)");
}

const stretch = (page) => page.locator(".export span").textContent();
const status = (page) => page.locator("#timeline .status").textContent();

test("an item is followed through a fork and a join, and no other is", () =>
  visit(written("report", forked()), async (page) => {
    assert.match(await status(page), new RegExp(`^Item ${FIRST_ID + 21n}\\.`));
    const spans = await page.evaluate(async (item) => {
      const { journeyOf, readTrace } = await import("flowprof/timeline_data.js");
      const { dataOf } = await import("flowprof/dom.js");
      return [...journeyOf(readTrace(dataOf("timeline-data")), item).shapes].map(
        ({ lane, start, end }) => `${lane.name} ${start / 1e6}-${end / 1e6}`);
    }, String(FIRST_ID + 21n));
    assert.deepEqual(spans.sort(), ["cam 50-51", "left 52-56", "mix 57-58", "right 52-53"]);
  }));

test("an item is found by the label on its button", () =>
  visit(written("report", forked()), async (page) => {
    const tally = async (text) => {
      await page.locator("#timeline input").fill(text);
      return page.locator("#timeline small[role=status]").textContent();
    };
    assert.match(await tally("cam:5"), /^\d+ found/);
    assert.equal(await tally("cam:5"), await tally(String(FIRST_ID + 21n)));
  }));

test("an item is found in a span that names none, and scrolled to", () => {
  const trace = madeUp("unnamed.flowprof",
    "for i in range(300):",
    "    trace.thread(f'worker{i}').span(0, 1, 'other')",
    "cam = trace.thread('cam').begin(2, 'cam').born(3, 'cam', 1).derive(3, 2, 1).end(4)",
    "cam.span(5, 6, 'out', 2).done(6, 'out', 2)");
  return visit(written("report", trace), async (page) => {
    assert(await page.locator(".lanes").evaluate((lanes) => lanes.scrollTop) > 7000);
  });
});

test("keys move it, and its command exports what is in view", () =>
  visit(written("report", forked()), async (page) => {
    assert.equal(await stretch(page), "--from 48ms --to-time 60.000001ms");
    flowprof("convert", "--to", "flowprof", "-o", "part", ...(await stretch(page)).split(" "),
      "it's $forked.flowprof");
    assert.equal(json("summary", "part").spans, 4);
    assert((await page.locator(".export").textContent()).endsWith(" 'it'\\''s $forked.flowprof'"));
    await page.locator(".lanes").press("-");
    assert.equal(await stretch(page), "--from 45ms --to-time 63.000001ms");
    await page.locator(".lanes").press("0");
    assert.match(await stretch(page), /^--from 0ns/);
    await page.getByText("Show on the timeline").click();
    assert.match(await stretch(page), /^--from 48ms/);
  }));

test("spans are pointed at, clicked and found, and their names stay text", () =>
  visit(written("report", forked()), async (page) => {
    const position = { x: 630, y: 63 };
    await page.locator(".lanes canvas").click({ position });
    assert((await status(page)).startsWith(`${HOSTILE} · 4.00 ms · at 52.000 ms on left`));
    await page.locator(".lanes canvas").hover({ position: { ...position, x: 640 } });
    assert.equal(await page.locator(".timeline .tip div").first().textContent(), HOSTILE);
    await page.locator(".timeline input").fill("TRACK");
    await page.getByText("10 found").waitFor();
    await page.keyboard.press("Enter");
    assert.match(await status(page), /^track · 1.00 ms · at 52.000 ms/);
    assert.equal(await page.locator("img").count(), 0);
  }));

/** In ms. */
async function inView(page) {
  const [, from, to] = /^--from ([\d.]+)ms --to-time ([\d.]+)ms$/.exec(await stretch(page));
  return { from: Number(from), to: Number(to), length: to - from };
}

function assertNear(value, expected) {
  assert(Math.abs(value - expected) < 0.05, `${value} is not ${expected}`);
}

test("a drag, the wheel and a pinch move it", () =>
  visit(written("report", forked()), async (page) => {
    await page.locator(".lanes").scrollIntoViewIfNeeded();
    const box = await page.locator(".lanes canvas").boundingBox();
    const plot = box.width - Math.round(box.width / 7);
    const [x, y] = [box.x + box.width - plot / 2, box.y + 60];
    await page.mouse.move(x, y);
    await page.mouse.down();
    await page.mouse.move(x - plot / 4, y, { steps: 3 });
    await page.mouse.up();
    assertNear((await inView(page)).from, 51);
    assert.match(await status(page), /^Item /, "a drag is no click");

    await page.mouse.move(x, y);
    await page.keyboard.down("Control");
    await page.mouse.wheel(0, -200 * Math.LN2);
    await page.keyboard.up("Control");
    await page.getByText(/^--from 5[34]\./).waitFor();
    assertNear((await inView(page)).length, 6);

    const touch = await page.context().newCDPSession(page);
    for (const [type, apart] of [["touchStart", 100], ["touchMove", 150], ["touchMove", 200]]) {
      await touch.send("Input.dispatchTouchEvent",
        { type, touchPoints: [{ x, y, id: 0 }, { x: x + apart, y, id: 1 }] });
    }
    await touch.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
    assertNear((await inView(page)).length, 3);
  }, { hasTouch: true }));

test("an item is followed only once round a feedback loop", () => {
  const trace = madeUp("loop.flowprof",
    "main = trace.thread('main')",
    "for i in range(50):",
    "    t, frame = 10 * i, 3 * i + 1",
    "    main.born(t, 'cam', frame).begin(t + 1, 'gate', frame)",
    "    main.derive(t + 1, frame + 1, *[frame, frame - 1][:1 + (i > 0)]).end(t + 2)",
    "    main.begin(t + 3, 'detect', frame + 1).derive(t + 3, frame + 2, frame + 1).end(t + 4)");
  return visit(written("report", trace), async (page) => {
    const starts = await page.evaluate(async () => {
      const { journeyOf, readTrace } = await import("flowprof/timeline_data.js");
      const { dataOf } = await import("flowprof/dom.js");
      return [...journeyOf(readTrace(dataOf("timeline-data")), "76").shapes].map(
        ({ start }) => start / 1e6);
    });
    assert([250, 251, 253].every((start) => starts.includes(start)), String(starts));
    assert(starts.every((start) => start >= 240 && start < 270), String(starts));
  });
});
