// The timeline's shapes, as timeline_data.c wrote them, and questions about them.

/**
 * Times are in ns. There is a column for each field of the shapes, which are in order of lane and
 * start. `lane`, `start` and `item` hold steps from the shape before.
 * @typedef {object} Written
 * @property {number} end
 * @property {number} skipped by --from
 * @property {number} bin the width of a bin of use
 * @property {[number, number][]} held the stretches that have all their shapes
 * @property {[string, string, number, string][]} lanes group, name, first bin, use from "a" to "z"
 * @property {string[]} names
 * @property {string[]} drops the names of the reasons
 * @property {string} items steps from one 64-bit id to the next
 * @property {number[]} links threes: from which shape, to which, and the item
 * @property {number[]} lane
 * @property {number[]} start
 * @property {number[]} length
 * @property {number[]} depth
 * @property {number[]} kind
 * @property {number[]} reason
 * @property {number[]} name
 * @property {number[]} item
 *
 * @typedef {object} Lane
 * @property {string} group
 * @property {string} name
 * @property {number} firstBin
 * @property {string} use
 * @property {Shape[][]} rows within each, no two shapes overlap
 * @property {Shape[]} marks the shapes that take no time
 *
 * @typedef {object} Shape
 * @property {Lane} lane
 * @property {number} row
 * @property {number} start
 * @property {number} end
 * @property {number} kind
 * @property {number} reason
 * @property {number} name an index into the names
 * @property {string} item "0" for none
 * @property {Link[]} [links] into it and out of it
 *
 * @typedef {{from: Shape, to: Shape, item: string}} Link
 * @typedef {{shapes: Set<Shape>, links: Set<Link>}} Journey
 * @typedef {ReturnType<typeof readTrace>} Trace
 */

/** As enum flp_shape_kind. */
export const Kind = { SPAN: 0, CUT: 1, UNTIMED: 2, WAIT: 3, GAP: 4, BIRTH: 5, ARRIVAL: 6, DROP: 7 };

const MOST_IN_JOURNEY = 2000;
const MOST_ROWS_TO_TRY = 64;

/** By enum flp_wait_reason. */
const WAITS = ["waiting", "waiting for a clock", "waiting for room", "waiting for an item",
  "waiting for a buffer", "waiting for a device", "waiting for other inputs", "paused",
  "waiting for a lock"];

/**
 * Asynchronous spans overlap, so a shape takes the first free row from its depth down.
 * @param {Shape} shape
 */
function putInRow(shape) {
  const { rows, marks } = shape.lane;
  if (shape.kind === Kind.UNTIMED || shape.kind >= Kind.BIRTH) {
    shape.row = Math.max(shape.row - 1, 0);
    marks.push(shape);
    return;
  }
  const isTaken = (/** @type {number} */ row) => (rows[row]?.at(-1)?.end ?? 0) > shape.start;
  const limit = shape.row + MOST_ROWS_TO_TRY;
  while (shape.row < limit && isTaken(shape.row)) shape.row++;
  if (isTaken(shape.row)) shape.row = rows.length;
  while (rows.length <= shape.row) rows.push([]);
  rows[shape.row].push(shape);
}

/**
 * @param {Written} data
 * @param {Lane[]} lanes
 * @param {string[]} items
 * @returns {Shape[]}
 */
function readShapes(data, lanes, items) {
  let [lane, start, item] = [0, 0, 0];
  return data.kind.map((kind, i) => {
    lane += data.lane[i];
    start += data.start[i];
    item += data.item[i];
    return {
      lane: lanes[lane], row: data.depth[i], start, end: start + data.length[i], kind,
      reason: data.reason[i], name: data.name[i], item: items[item], links: undefined,
    };
  });
}

/**
 * @param {[number, number][]} stretches
 * @returns {[number, number][]} in order, and apart
 */
function joined(stretches) {
  /** @type {[number, number][]} */
  const result = [];
  for (const [from, to] of [...stretches].sort((a, b) => a[0] - b[0])) {
    const last = result.at(-1);
    if (last && from <= last[1]) last[1] = Math.max(last[1], to);
    else result.push([from, to]);
  }
  return result;
}

/** @param {Written} data */
export function readTrace(data) {
  let id = 0n;
  const items = data.items.split(" ")
    .map((step) => String(id = BigInt.asUintN(64, id + BigInt(step))));
  /** @type {Lane[]} */
  const lanes = data.lanes.map(([group, name, firstBin, use]) => (
    { group, name, firstBin, use, rows: [[]], marks: [] }));
  const shapes = readShapes(data, lanes, items);
  shapes.forEach(putInRow);
  /** @type {Link[]} */
  const links = [];
  for (let i = 0; i < data.links.length; i += 3) {
    const [from, to, item] = data.links.slice(i, i + 3);
    const link = { from: shapes[from], to: shapes[to], item: items[item] };
    links.push(link);
    (link.from.links ??= []).push(link);
    (link.to.links ??= []).push(link);
  }
  const { compare } = new Intl.Collator("en", { numeric: true });
  const isLate = (/** @type {Lane} */ lane) => Number(lane.group === "asynchronous");
  lanes.sort((a, b) => isLate(a) - isLate(b) || compare(a.group, b.group));
  const { skipped, bin, names, drops } = data;
  const end = Math.max(data.end, 1);
  return { end, skipped, bin, names, drops, held: joined(data.held), lanes, shapes, links };
}

/**
 * @param {Lane} lane
 * @param {number} bin
 * @returns {number} from 0 to 1
 */
export function useOf(lane, bin) {
  return (lane.use.charCodeAt(bin - lane.firstBin) - "a".charCodeAt(0)) / 25 || 0;
}

/**
 * @param {Shape[]} row
 * @param {number} time
 * @returns {number} the index of the first shape that ends then or later
 */
export function firstAfter(row, time) {
  let [low, high] = [0, row.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (row[middle].end < time) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * @param {Trace} trace
 * @param {Shape} shape
 * @returns {string}
 */
export function titleOf(trace, { kind, name, reason }) {
  const place = trace.names[name];
  switch (kind) {
    case Kind.WAIT: return (WAITS[reason] ?? WAITS[0]) + (place && `: ${place}`);
    case Kind.GAP: return "events lost";
    case Kind.BIRTH: return `born at ${place}`;
    case Kind.ARRIVAL: return `arrived at ${place}`;
    case Kind.DROP: return `dropped at ${place} (${trace.drops[reason] ?? trace.drops[0]})`;
    default: return place;
  }
}

/**
 * @typedef {{shape: Shape, item: string, before: Step | null}} Step
 * @param {Step} step
 * @returns {boolean} whether it has come round a feedback loop, to another item's turn
 */
function hasLooped({ shape, item, before }) {
  let hasLeft = false;
  for (let step = before; step; step = step.before) {
    if (step.shape.name !== shape.name) hasLeft = true;
    else if (hasLeft && step.item !== item && shape.kind <= Kind.UNTIMED) return true;
  }
  return false;
}

/**
 * @param {Journey} journey
 * @param {Step[]} seeds
 * @param {"from" | "to"} towards
 */
function follow(journey, seeds, towards) {
  const queue = [...seeds];
  const seen = new Set(seeds.map((seed) => seed.shape));
  for (const before of queue) {
    for (const link of before.shape.links ?? []) {
      const step = { shape: link[towards], item: link.item, before };
      if (queue.length >= MOST_IN_JOURNEY) return;
      if (step.shape === before.shape || hasLooped(step)) continue;
      journey.links.add(link);
      journey.shapes.add(step.shape);
      if (!seen.has(step.shape)) queue.push(step);
      seen.add(step.shape);
    }
  }
}

/**
 * Where an item was, with what it came from and what came of it.
 * @param {Trace} trace
 * @param {string} item "0" to go by the shape alone
 * @param {Shape} [shape]
 * @returns {Journey}
 */
export function journeyOf(trace, item, shape) {
  /** @type {Journey} */
  const journey = { shapes: new Set(shape ? [shape] : []), links: new Set() };
  if (item !== "0") {
    for (const other of trace.shapes) if (other.item === item) journey.shapes.add(other);
    for (const link of trace.links) {
      if (link.item === item) journey.shapes.add(link.from).add(link.to);
    }
  }
  const seeds = [...journey.shapes].map((seed) => ({ shape: seed, item, before: null }));
  follow(journey, seeds, "to");
  follow(journey, seeds, "from");
  return journey;
}
