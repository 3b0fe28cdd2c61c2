// Draws a timeline's lanes, and the overview above them.
import { Kind, firstAfter, titleOf, useOf } from "flowprof/timeline_data.js";
import { AXIS, HEADING, PADDING, ROW, clamp } from "flowprof/timeline_scene.js";

/**
 * @typedef {import("flowprof/timeline_data.js").Lane} Lane
 * @typedef {import("flowprof/timeline_data.js").Shape} Shape
 * @typedef {import("flowprof/timeline_scene.js").Scene} Scene
 * @typedef {ReturnType<typeof brushFor>} Brush
 */

const SPAN_COLOURS = 7;
const TICK_SPACING = 90;
const NARROWEST_TITLED = 26;
/** @type {[number, string][]} */
const UNITS = [[1e9, "s"], [1e6, "ms"], [1e3, "us"], [1, "ns"]];

/**
 * @param {number} ns
 * @param {number} [step] the least difference that must show; otherwise three digits do
 * @param {number} [largest] which sets the unit
 */
export function showTime(ns, step = ns / 100, largest = ns) {
  const [size, unit] = UNITS.find(([each]) => largest >= each) ?? [1, "ns"];
  const decimals = clamp(Math.ceil(Math.log10(size / step) - 1e-9), 0, Math.log10(size));
  return `${(ns / size).toFixed(decimals)} ${unit}`;
}

/** @param {HTMLCanvasElement} canvas which this clears */
function brushFor(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  const style = getComputedStyle(canvas);
  const [card, tint, rule, ink, dim, accent, hot] =
    ["card", "tint", "rule", "ink", "dim", "accent", "hot"].map(
      (name) => style.getPropertyValue(`--${name}`));
  const spans = Array.from({ length: SPAN_COLOURS },
    (_, i) => style.getPropertyValue(`--span-${i}`));
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = `11px ${style.fontFamily}`;
  pen.textBaseline = "middle";
  return { pen, width, height, card, tint, rule, ink, dim, accent, hot, spans };
}

/**
 * @param {Brush} brush
 * @param {string} colour
 * @param {[number, number, number, number]} box
 */
function fill({ pen }, colour, ...box) {
  pen.fillStyle = colour;
  pen.fillRect(...box);
}

/**
 * @param {Brush} brush
 * @param {string} colour
 * @param {string} text cut to fit
 * @param {number} x
 * @param {number} y
 * @param {number} room
 */
function write({ pen }, colour, text, x, y, room) {
  const { width } = pen.measureText(text);
  const kept = Math.floor(text.length * room / width) - 2;
  if (width > room && kept < 3) return;
  pen.fillStyle = colour;
  pen.fillText(width > room ? `${text.slice(0, kept)}…` : text, x, y + 0.5, room);
}

/**
 * @param {Brush} brush
 * @param {Scene} scene
 * @param {(x: number, label: string) => void} paint
 */
function forTicks(brush, scene, paint) {
  const least = Math.max(TICK_SPACING * scene.scale, 1);
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((times) => times * power >= least) ?? 10);
  for (let tick = Math.ceil(scene.from / step); tick * step <= scene.to; tick++) {
    const x = Math.round(scene.xOf(tick * step));
    if (x < brush.width) paint(x, showTime(tick * step, step, scene.to));
  }
}

/**
 * @param {Brush} brush
 * @param {Scene} scene
 * @param {Shape} shape
 */
function paintShape(brush, scene, shape) {
  const { pen } = brush;
  const x = Math.max(scene.xOf(shape.start), scene.gutter - 2);
  const width = Math.max(Math.min(scene.xOf(shape.end), brush.width + 2) - x, 1);
  const y = scene.yOf(shape);
  const picked = scene.found ?? scene.journey?.shapes;
  const isPicked = picked?.has(shape);
  const isSpan = shape.kind <= Kind.CUT;
  const gap = width > 4 ? 1 : 0;
  pen.globalAlpha = picked && !isPicked ? 0.55 : 1;
  if (isSpan) {
    const colour = brush.spans[shape.name % SPAN_COLOURS];
    fill(brush, colour, x, y + 1, isPicked ? Math.max(width - gap, 2) : width - gap, ROW - 2);
  } else if (shape.kind === Kind.GAP) {
    fill(brush, brush.hot, x, y + 1, Math.max(width, 2), ROW - 2);
  } else {
    fill(brush, brush.tint, x, y + 2, width - gap, ROW - 4);
    fill(brush, brush.rule, x, y + ROW - 3, width - gap, 1);
  }
  if (width < NARROWEST_TITLED) return;
  pen.globalAlpha = picked && !isPicked ? 0.65 : 1;
  const colour = isSpan ? brush.ink : shape.kind === Kind.GAP ? brush.card : brush.dim;
  write(brush, colour, titleOf(scene.trace, shape), x + 5, y + ROW / 2, width - 9);
}

/**
 * A drop is a cross, and any other mark a diamond.
 * @param {Brush} brush
 * @param {Scene} scene
 * @param {Shape} mark
 */
function paintMark({ pen, hot, ink }, scene, mark) {
  const [x, y] = [scene.xOf(mark.start), scene.yOf(mark) + ROW / 2];
  const picked = scene.found ?? scene.journey?.shapes;
  const corners = mark.kind === Kind.DROP
    ? [[-3, -3], [3, 3], [0, 0], [3, -3], [-3, 3], [0, 0]] : [[0, -3], [3, 0], [0, 3], [-3, 0]];
  pen.globalAlpha = picked && !picked.has(mark) ? 0.35 : 0.9;
  pen.strokeStyle = mark.kind === Kind.DROP ? hot : ink;
  pen.lineWidth = mark.kind === Kind.DROP ? 1.75 : 1;
  pen.beginPath();
  for (const [across, down] of corners) pen.lineTo(x + across, y + down);
  pen.closePath();
  pen.stroke();
}

/**
 * Of shapes that share a pixel, it paints only the first.
 * @param {Scene} scene
 * @param {Shape[]} row
 * @param {number} spacing in pixels
 * @param {(shape: Shape) => void} paint
 */
function forVisible(scene, row, spacing, paint) {
  const picked = scene.found ?? scene.journey?.shapes;
  const least = spacing * scene.scale;
  let painted = -Infinity;
  for (let i = firstAfter(row, scene.from); i < row.length && row[i].start <= scene.to; i++) {
    if (row[i].end < painted + least && !picked?.has(row[i])) continue;
    paint(row[i]);
    painted = row[i].end;
  }
}

/**
 * Covers the stretches that have no detail with the lane's use.
 * @param {Brush} brush
 * @param {Scene} scene
 * @param {Lane} lane
 */
function paintUse(brush, scene, lane) {
  const { bin, held, end } = scene.trace;
  const { top, height } = scene.bandOf(lane);
  const edges = [0, ...held.flat(), end];
  for (let i = 0; i < edges.length; i += 2) {
    const [from, to] = [Math.max(edges[i], scene.from), Math.min(edges[i + 1], scene.to)];
    if (from >= to) continue;
    const [left, right] = [scene.xOf(from), scene.xOf(to)];
    brush.pen.globalAlpha = 1;
    fill(brush, brush.tint, left, top - scene.scroll, right - left, height);
    brush.pen.globalAlpha = 0.4;
    for (let at = Math.floor(from / bin); at * bin < to; at++) {
      const [x, next] = [at, at + 1].map((n) => Math.round(clamp(scene.xOf(n * bin), left, right)));
      const bar = useOf(lane, at) * (height - PADDING);
      fill(brush, brush.dim, x, top + height - scene.scroll - bar, next - x, bar);
    }
  }
}

/**
 * @param {Brush} brush
 * @param {Scene} scene
 * @param {Lane} lane
 */
function paintLane(brush, scene, lane) {
  for (const row of lane.rows.slice(0, scene.bandOf(lane).rows)) {
    forVisible(scene, row, 1, (shape) => paintShape(brush, scene, shape));
  }
  forVisible(scene, lane.marks, 8, (mark) => paintMark(brush, scene, mark));
  paintUse(brush, scene, lane);
  brush.pen.globalAlpha = 1;
}

/**
 * @param {Brush} brush
 * @param {Scene} scene
 * @param {Lane} lane
 */
function paintName(brush, scene, lane) {
  const { top, height, rows, heading } = scene.bandOf(lane);
  const y = top - scene.scroll;
  const room = scene.gutter - 16;
  const more = lane.rows.length - rows;
  if (heading) {
    fill(brush, brush.rule, 0, y - HEADING, brush.width, HEADING);
    write(brush, brush.ink, heading, 10, y - HEADING / 2, brush.width - 20);
  }
  write(brush, brush.ink, lane.name, 10, y + PADDING + ROW / 2, room);
  if (more > 0 || scene.unfolded.has(lane)) {
    const offer = more > 0 ? `show ${more} deeper` : "fold";
    write(brush, brush.accent, offer, 10, y + PADDING + ROW * 1.5, room);
  }
  fill(brush, brush.rule, 0, y + height - 1, brush.width, 1);
}

/**
 * @param {Brush} brush
 * @param {Scene} scene
 */
function paintJourney({ pen, ink, hot, width }, scene) {
  const xOf = (/** @type {number} */ time) => clamp(scene.xOf(time), -1e5, 1e5);
  pen.strokeStyle = pen.fillStyle = hot;
  pen.lineWidth = 1.5;
  for (const { from, to } of scene.journey?.links ?? []) {
    const left = clamp(to.start, from.start, from.end);
    const [x1, y1] = [xOf(left), scene.yOf(from) + ROW / 2];
    const [x2, y2] = [xOf(Math.max(left, to.start)), scene.yOf(to) + ROW / 2];
    const bend = Math.min((x2 - x1) / 2, 60);
    pen.beginPath();
    pen.moveTo(x1, y1);
    pen.bezierCurveTo(x1 + bend, y1, x2 - bend, y2, x2, y2);
    pen.stroke();
    pen.beginPath();
    pen.arc(x2, y2, 2.5, 0, 2 * Math.PI);
    pen.fill();
  }
  for (const shape of new Set([...scene.journey?.shapes ?? [], scene.chosen])) {
    if (!shape || (shape.start === shape.end && shape !== scene.chosen)) continue;
    const [left, right] = [shape.start, shape.end].map((time) => clamp(xOf(time), 0, width + 4));
    pen.strokeStyle = shape === scene.chosen ? ink : hot;
    pen.lineWidth = shape === scene.chosen ? 2 : 1;
    pen.strokeRect(left, scene.yOf(shape) + 1.5, Math.max(right - left - 1, 1), ROW - 3);
  }
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Scene} scene
 */
export function paintLanes(canvas, scene) {
  const brush = brushFor(canvas);
  const lanes = scene.trace.lanes.filter((lane) => {
    const { top, height } = scene.bandOf(lane);
    return top + height > scene.scroll && top - HEADING < scene.scroll + brush.height;
  });
  forTicks(brush, scene, (x) => fill(brush, brush.tint, x, 0, 1, brush.height));
  for (const lane of lanes) paintLane(brush, scene, lane);
  paintJourney(brush, scene);
  fill(brush, brush.card, 0, 0, scene.gutter, brush.height);
  fill(brush, brush.rule, scene.gutter - 1, 0, 1, brush.height);
  for (const lane of lanes) paintName(brush, scene, lane);
  fill(brush, brush.card, 0, 0, brush.width, AXIS);
  fill(brush, brush.rule, 0, AXIS - 1, brush.width, 1);
  forTicks(brush, scene, (x, label) => {
    fill(brush, brush.rule, x, 6, 1, AXIS - 6);
    if (x + brush.pen.measureText(label).width + 6 < brush.width) {
      write(brush, brush.dim, label, x + 5, AXIS / 2, brush.width);
    }
  });
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Scene} scene
 * @param {number[]} load the use of all lanes in each bin, against the highest
 */
export function paintOverview(canvas, scene, load) {
  const brush = brushFor(canvas);
  const { pen, width, height } = brush;
  const { bin, held, end } = scene.trace;
  const xOf = (/** @type {number} */ time) => Math.round(Math.min(time / end, 1) * width);
  const floor = height - 6;
  pen.globalAlpha = 0.35;
  load.forEach((use, at) => {
    const [x, bar] = [xOf(at * bin), use * (floor - 6)];
    fill(brush, brush.dim, x, floor - bar, xOf((at + 1) * bin) - x, bar);
  });
  pen.globalAlpha = 1;
  for (const [from, to] of held) {
    fill(brush, brush.accent, Math.min(xOf(from), width - 3), floor + 2,
      Math.max(xOf(to) - xOf(from), 3), 4);
  }
  const left = Math.min(xOf(scene.from), width - 3);
  const shown = Math.max(xOf(scene.to) - left, 3);
  pen.globalAlpha = 0.15;
  fill(brush, brush.hot, left, 0, shown, floor);
  pen.globalAlpha = 1;
  pen.strokeStyle = brush.hot;
  pen.strokeRect(left + 0.5, 0.5, shown - 1, floor - 1);
}
