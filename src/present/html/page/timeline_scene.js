// Which part of a timeline is in view, and where each thing lies in it.
import { firstAfter } from "flowprof/timeline_data.js";

/**
 * @typedef {import("flowprof/timeline_data.js").Trace} Trace
 * @typedef {import("flowprof/timeline_data.js").Lane} Lane
 * @typedef {import("flowprof/timeline_data.js").Shape} Shape
 * @typedef {import("flowprof/timeline_data.js").Journey} Journey
 * @typedef {{top: number, height: number, rows: number, heading: string}} Band
 */

export const AXIS = 24;
export const ROW = 18;
export const PADDING = 4;
export const HEADING = 22;
const SHORTEST_VIEW = 20;
const ROWS_IN_ALL = 26;
const LEAST_ROWS = 4;
const REACH = 4; // of the pointer, in pixels

/**
 * @param {number} value
 * @param {number} least
 * @param {number} most
 */
export const clamp = (value, least, most) => Math.max(least, Math.min(value, most));

export class Scene {
  /** @param {Trace} trace */
  constructor(trace) {
    this.trace = trace;
    this.from = 0;
    this.to = trace.end;
    this.width = this.height = this.gutter = this.scroll = this.fullHeight = 0;
    /** @type {Set<Lane>} */
    this.unfolded = new Set();
    /** @type {Map<Lane, Band>} */
    this.bands = new Map();
    /** @type {Shape | undefined} */
    this.chosen = undefined;
    /** @type {Journey | undefined} */
    this.journey = undefined;
    /** @type {Set<Shape> | undefined} */
    this.found = undefined;
    this.layOut();
  }

  layOut() {
    const { lanes } = this.trace;
    const folded = Math.max(Math.floor(ROWS_IN_ALL / lanes.length), LEAST_ROWS);
    const hasGroups = lanes.some((lane) => lane.group !== lanes[0].group);
    this.fullHeight = AXIS;
    lanes.forEach((lane, i) => {
      const heading = hasGroups && lane.group !== lanes[i - 1]?.group ? lane.group : "";
      const rows = Math.min(lane.rows.length, this.unfolded.has(lane) ? Infinity : folded);
      const top = this.fullHeight + (heading ? HEADING : 0);
      const height = rows * ROW + 2 * PADDING;
      this.bands.set(lane, { top, height, rows, heading });
      this.fullHeight = top + height;
    });
  }

  /** @param {Lane} lane */
  toggle(lane) {
    if (!this.unfolded.delete(lane)) this.unfolded.add(lane);
    this.layOut();
  }

  /** @param {Lane} lane */
  bandOf(lane) {
    return /** @type {Band} */ (this.bands.get(lane));
  }

  /** In ns for each pixel. */
  get scale() {
    return (this.to - this.from) / (this.width - this.gutter);
  }

  /** @param {number} time */
  xOf(time) {
    return this.gutter + (time - this.from) / this.scale;
  }

  /** @param {number} x */
  timeAt(x) {
    return this.from + (x - this.gutter) * this.scale;
  }

  /** @param {Shape} shape one in a row that is folded away counts as in the last that shows */
  yOf(shape) {
    const band = this.bandOf(shape.lane);
    return band.top + PADDING + Math.min(shape.row, band.rows - 1) * ROW - this.scroll;
  }

  /**
   * @param {number} from
   * @param {number} to
   */
  show(from, to) {
    const length = Math.min(Math.max(to - from, SHORTEST_VIEW), this.trace.end);
    this.from = clamp((from + to - length) / 2, 0, this.trace.end - length);
    this.to = this.from + length;
  }

  /**
   * @param {number} factor above 1 to show more
   * @param {number} [time] which stays where it is
   */
  zoom(factor, time = (this.from + this.to) / 2) {
    const by = Math.max(factor, SHORTEST_VIEW / (this.to - this.from));
    this.show(time - (time - this.from) * by, time + (this.to - time) * by);
  }

  /** @param {number} pixels */
  pan(pixels) {
    this.show(this.from + pixels * this.scale, this.to + pixels * this.scale);
  }

  /** @param {number} time */
  holds(time) {
    return this.trace.held.some(([from, to]) => from <= time && time <= to);
  }

  /** @param {number} y */
  laneAt(y) {
    return y < AXIS ? undefined : this.trace.lanes.find((lane) => {
      const { top, height } = this.bandOf(lane);
      return y + this.scroll >= top && y + this.scroll < top + height;
    });
  }

  /**
   * @param {number} x
   * @param {number} y
   * @returns {Shape | undefined}
   */
  shapeAt(x, y) {
    const lane = this.laneAt(y);
    const time = this.timeAt(x);
    if (!lane || x < this.gutter || !this.holds(time)) return undefined;
    const { top, rows } = this.bandOf(lane);
    const row = clamp(Math.floor((y + this.scroll - top - PADDING) / ROW), 0, rows - 1);
    const away = (/** @type {Shape} */ shape) => Math.max(shape.start - time, time - shape.end);
    const isNear = (/** @type {Shape} */ shape) => away(shape) <= REACH * this.scale;
    const next = firstAfter(lane.rows[row], time);
    const marks = lane.marks.filter((mark) => mark.row === row && isNear(mark));
    const near = marks.length ? marks : lane.rows[row].slice(Math.max(next - 1, 0), next + 1);
    return near.filter(isNear).sort((a, b) => away(a) - away(b))[0];
  }
}
