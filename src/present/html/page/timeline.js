// The timeline: its controls, and what is chosen on it.
import { all, dataOf, make } from "flowprof/dom.js";
import { Kind, journeyOf, readTrace, titleOf, useOf } from "flowprof/timeline_data.js";
import { listenToKeys, listenToOverview, listenToPointers } from "flowprof/timeline_input.js";
import { paintLanes, paintOverview, showTime } from "flowprof/timeline_paint.js";
import { AXIS, ROW, Scene, clamp } from "flowprof/timeline_scene.js";

/**
 * @typedef {import("flowprof/timeline_data.js").Trace} Trace
 * @typedef {import("flowprof/timeline_data.js").Shape} Shape
 */

const HINT = "Drag or ← → to move; Ctrl + wheel, pinch or + − to zoom. " +
  "Click a span, or step with [ ], to follow its item; Esc lets go.";
const MARGIN = 0.25; // around what is brought into view, as a share of its length

/**
 * @param {Trace} trace
 * @returns {number[]} the use of all lanes in each bin, against the highest
 */
function loadOf({ lanes, end, bin }) {
  const sums = Array.from({ length: Math.ceil(end / bin) },
    (_, at) => lanes.reduce((sum, lane) => sum + useOf(lane, at), 0));
  const highest = Math.max(...sums);
  return sums.map((sum) => sum && sum / highest);
}

/**
 * @param {Trace} trace
 * @param {Shape} shape
 * @returns {string[]} its title, and then facts
 */
function describe(trace, shape) {
  const length = showTime(shape.end - shape.start);
  return [
    titleOf(trace, shape),
    shape.kind === Kind.CUT ? `at least ${length}`
      : shape.kind === Kind.UNTIMED ? "length unknown" : shape.kind < Kind.BIRTH ? length : "",
    `at ${showTime(shape.start, 1e3)} on ${shape.lane.name}`,
    shape.item === "0" ? "" : `item ${shape.item}`,
  ].filter(Boolean);
}

class Timeline {
  overview = make("canvas", { className: "overview", ariaHidden: "true" });
  canvas = make("canvas", { role: "img", ariaLabel: "Spans over time, in a lane for each track" });
  extent = make("div");
  scroller = make("div", { className: "lanes", tabIndex: 0, role: "group", ariaLabel: HINT });
  tip = make("div", { className: "tip", hidden: true });
  status = make("p", { className: "status", role: "status", textContent: HINT });
  box = make("input", { type: "search", placeholder: "Find a name or an item's id" });
  tally = make("small", { role: "status" });
  /** @type {Shape[]} */
  matches = [];
  /** @type {Map<string, string>} the ids of those that have a button, from "cam:7" in lower case */
  itemsByLabel = new Map();
  isPaintDue = false;

  /**
   * @param {HTMLElement} section
   * @param {Trace} trace
   */
  constructor(section, trace) {
    this.section = section;
    this.trace = trace;
    this.scene = new Scene(trace);
    this.load = loadOf(trace);
    this.extent.append(this.canvas);
    this.scroller.append(this.extent);
    section.querySelector(".timeline")?.append(
      this.makeControls(), this.overview, this.scroller, this.status, this.tip);
    this.resize();
    this.listen();
  }

  makeControls() {
    const { scene } = this;
    /** @type {[string, string, () => void][]} */
    const buttons = [
      ["−", "Zoom out", () => scene.zoom(2)],
      ["+", "Zoom in", () => scene.zoom(1 / 2)],
      ["All", "Show all of the trace", () => scene.show(0, this.trace.end)],
    ];
    const controls = make("div", { className: "controls" });
    this.box.ariaLabel = this.box.placeholder;
    controls.append(this.box, this.tally, ...buttons.map(([textContent, title, act]) => (
      make("button", { textContent, title, ariaLabel: title, onclick: () => this.repaint(act) }))));
    return controls;
  }

  listen() {
    const moved = () => this.repaint();
    listenToPointers(this.canvas, this.scroller, this.scene, {
      moved, clicked: (x, y) => this.click(x, y), pointed: (x, y) => this.point(x, y),
    });
    listenToOverview(this.overview, this.scene, moved);
    listenToKeys(this.scroller, this.scene, moved, {
      Escape: () => this.choose(undefined),
      "[": () => this.stepAlongRow(-1),
      "]": () => this.stepAlongRow(1),
    });
    this.canvas.onpointerleave = () => { this.tip.hidden = true; };
    this.scroller.onscroll = moved;
    this.box.oninput = () => this.repaint(() => this.search());
    this.box.onkeydown = ({ key, shiftKey }) => {
      if (key === "Enter") this.repaint(() => this.step(this.matches, shiftKey ? -1 : 1));
    };
    new ResizeObserver(() => this.repaint()).observe(this.section);
    matchMedia("(prefers-color-scheme: dark)").onchange = moved;
  }

  resize() {
    const { scene, scroller } = this;
    this.extent.style.height = `${scene.fullHeight}px`;
    scene.height = scroller.clientHeight;
    scene.width = scroller.clientWidth;
    scene.gutter = Math.round(clamp(scene.width / 7, 84, 170));
    scene.scroll = scroller.scrollTop;
    this.canvas.style.height = `${Math.min(scene.height, scene.fullHeight)}px`;
  }

  /** @param {() => void} [change] */
  repaint(change) {
    change?.();
    this.tip.hidden = true;
    const { from, to } = this.scene;
    const [first, last] = [Math.floor(from), Math.floor(to) + 1].map(
      (ns) => showTime(this.trace.skipped + ns, 1).replace(/(\.\d*?[1-9])0* |\.0+ | /, "$1"));
    const stretch = `--from ${first} --to-time ${last}`;
    this.section.querySelector(".export span")?.replaceChildren(stretch);
    if (this.isPaintDue) return;
    this.isPaintDue = true;
    requestAnimationFrame(() => {
      this.isPaintDue = false;
      this.resize();
      paintLanes(this.canvas, this.scene);
      paintOverview(this.overview, this.scene, this.load);
    });
  }

  /**
   * @param {number} x
   * @param {number} y
   * @returns {string[]}
   */
  describeAt(x, y) {
    const { scene, trace } = this;
    const [shape, lane, time] = [scene.shapeAt(x, y), scene.laneAt(y), scene.timeAt(x)];
    if (shape) return describe(trace, shape);
    if (lane && x < scene.gutter) return [lane.name, lane.group];
    return lane && !scene.holds(time)
      ? [lane.name, `No detail here. Each bar is its use over ${showTime(trace.bin)}.`] : [];
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  point(x, y) {
    const { tip, scroller } = this;
    const lines = this.describeAt(x, y);
    tip.hidden = lines.length === 0;
    tip.replaceChildren(...lines.map((textContent) => make("div", { textContent })));
    tip.style.left = `${clamp(x + 14, 0, scroller.clientWidth - tip.offsetWidth)}px`;
    tip.style.top = `${scroller.offsetTop + y + 18}px`;
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  click(x, y) {
    const { scene } = this;
    const lane = scene.laneAt(y);
    if (x >= scene.gutter) this.choose(scene.shapeAt(x, y));
    else if (lane && (scene.unfolded.has(lane) || scene.bandOf(lane).rows < lane.rows.length)) {
      scene.toggle(lane);
    }
    this.repaint();
  }

  /** @param {Shape | undefined} shape */
  choose(shape) {
    const journey = shape && journeyOf(this.trace, shape.item, shape);
    this.scene.chosen = shape;
    this.scene.journey = journey?.links.size ? journey : undefined;
    this.status.textContent = shape ? describe(this.trace, shape).join(" · ") : HINT;
  }

  /**
   * Scrolls to a shape's row, if that is out of sight.
   * @param {Shape} shape
   */
  reveal(shape) {
    const { scene } = this;
    if (shape.row >= scene.bandOf(shape.lane).rows && !scene.unfolded.has(shape.lane)) {
      scene.toggle(shape.lane);
    }
    this.resize();
    const y = scene.yOf(shape);
    if (y < AXIS || y + ROW > scene.height) this.scroller.scrollTop += y - AXIS - 2 * ROW;
  }

  /**
   * @param {number} from
   * @param {number} to
   */
  frame(from, to) {
    const margin = (to - from) * MARGIN || (this.scene.to - this.scene.from) / 2;
    this.scene.show(from - margin, to + margin);
  }

  /**
   * Chooses the next or the previous of some shapes, or else the first that is in view.
   * @param {Shape[]} shapes in order of time
   * @param {number} by
   */
  step(shapes, by) {
    const { scene } = this;
    const now = scene.chosen ? shapes.indexOf(scene.chosen) : -1;
    const shape = now >= 0 ? shapes.at((now + by) % shapes.length)
      : shapes.find((each) => each.end >= scene.from) ?? shapes[0];
    if (!shape) return;
    const length = shape.end - shape.start;
    const half = Math.max(Math.min(scene.to - scene.from, 40 * length || Infinity), length) / 2;
    if (shape.start < scene.from || shape.end > scene.to || length < 4 * scene.scale) {
      scene.show(shape.start + length / 2 - half, shape.start + length / 2 + half);
    }
    this.choose(shape);
    this.reveal(shape);
  }

  /** @param {number} by */
  stepAlongRow(by) {
    const { chosen } = this.scene;
    const lane = chosen?.lane ?? this.scene.laneAt(AXIS + 2 * ROW) ?? this.trace.lanes[0];
    const row = lane.rows[chosen?.row ?? 0];
    this.step(row?.length ? row : lane.marks, by);
  }

  search() {
    const wanted = this.box.value.trim().toLowerCase();
    const wantedItem = this.itemsByLabel.get(wanted) ?? wanted;
    const named = this.trace.names.map((name) => name.toLowerCase().includes(wanted));
    this.matches = !wanted ? [] : this.trace.shapes
      .filter(({ kind, name, item }) => (
        (named[name] && kind !== Kind.WAIT) || (item === wantedItem && item !== "0")))
      .sort((a, b) => a.start - b.start);
    this.scene.found = wanted ? new Set(this.matches) : undefined;
    const count = this.matches.length;
    this.tally.textContent = wanted &&
      (count ? `${count.toLocaleString("en")} found; Enter for the next` : "none found");
  }

  /** @param {DOMStringMap} subject an item, or with item 0 a span, and its times */
  showSubject({ item = "0", from: start, to: end }) {
    const { scene, trace } = this;
    const [from, to] = [Number(start), Number(end)];
    this.box.value = "";
    this.search();
    this.frame(from, to);
    this.choose(item === "0"
      ? trace.shapes.find((shape) => shape.start === from && shape.end === to) : undefined);
    if (item !== "0") {
      const journey = journeyOf(trace, item);
      scene.journey = journey.shapes.size ? journey : undefined;
      const isHeld = trace.held.some(([first, last]) => first <= from && to <= last);
      this.status.textContent = isHeld ? `Item ${item}. ${HINT}` : `Item ${item}: the page holds ` +
        `${scene.journey ? "only part" : "none"} of its detail. The command below exports it.`;
    }
    const [first] = scene.journey?.shapes ?? [scene.chosen];
    if (first) this.reveal(first);
    this.repaint();
  }
}

/** @returns {(waterfall: HTMLElement) => void} which links a waterfall to the timeline */
export function enlivenTimeline() {
  const section = document.getElementById("timeline");
  const data = /** @type {import("flowprof/timeline_data.js").Written} */ (dataOf("timeline-data"));
  if (!section) return () => {};
  const timeline = new Timeline(section, readTrace(data));
  const focuses = all(section, ".focuses button", HTMLButtonElement);
  for (const button of focuses) {
    const label = button.firstChild?.textContent ?? "";
    timeline.itemsByLabel.set(label.trim().toLowerCase(), button.dataset.item ?? "0");
    button.onclick = () => timeline.showSubject(button.dataset);
  }
  for (const line of all(section, ".focuses", HTMLElement)) line.hidden = focuses.length === 0;
  const isWhole = data.held[0][0] === 0 && data.held[0][1] === data.end;
  if (focuses.length && (!isWhole || focuses[0].dataset.item !== "0")) focuses[0].click();
  timeline.repaint();
  return (waterfall) => waterfall.append(make("button", {
    className: "to-timeline",
    textContent: "Show on the timeline",
    onclick: () => {
      timeline.showSubject(waterfall.dataset);
      section.scrollIntoView();
      timeline.scroller.focus({ preventScroll: true });
    },
  }));
}
