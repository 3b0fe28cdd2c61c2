// Moves a timeline by mouse, touch and keyboard. A plain wheel and a vertical swipe still scroll.

/**
 * @typedef {import("flowprof/timeline_scene.js").Scene} Scene
 * @typedef {object} Actions
 * @property {() => void} moved
 * @property {(x: number, y: number) => void} clicked
 * @property {(x: number, y: number) => void} pointed
 */

const CLICK_SLOP = 4;
const KEY_ZOOM = 1.5;
const KEY_PAN = 80;

/**
 * One pointer drags, and two pinch.
 * @param {HTMLCanvasElement} canvas
 * @param {HTMLElement} scroller
 * @param {Scene} scene
 * @param {Actions} actions
 */
export function listenToPointers(canvas, scroller, scene, actions) {
  /** @type {Map<number, PointerEvent>} */
  const down = new Map();
  let travelled = 0;
  canvas.onpointerdown = (event) => {
    if (event.button !== 0) return;
    travelled = down.size ? Infinity : 0;
    down.set(event.pointerId, event);
    canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointerup = canvas.onpointercancel = (event) => down.delete(event.pointerId);
  canvas.onpointermove = (event) => {
    const last = down.get(event.pointerId);
    if (!last) return actions.pointed(event.offsetX, event.offsetY);
    const other = [...down.values()].find((each) => each !== last);
    down.set(event.pointerId, event);
    travelled += Math.hypot(event.clientX - last.clientX, event.clientY - last.clientY);
    if (other) {
      const [before, now] = [last, event].map(
        (each) => Math.max(Math.abs(each.clientX - other.clientX), 20));
      scene.zoom(before / now, scene.timeAt(other.clientX - canvas.getBoundingClientRect().x));
    } else {
      scene.pan(last.clientX - event.clientX);
      if (event.pointerType === "mouse") scroller.scrollTop += last.clientY - event.clientY;
    }
    return actions.moved();
  };
  canvas.onclick = (event) => {
    if (travelled <= CLICK_SLOP) actions.clicked(event.offsetX, event.offsetY);
  };
  canvas.addEventListener("wheel", (event) => {
    const pixels = event.deltaMode === event.DOM_DELTA_PIXEL ? 1 : 30;
    if (event.ctrlKey || event.metaKey) {
      scene.zoom(Math.exp(event.deltaY * pixels / 200), scene.timeAt(event.offsetX));
    } else if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
      scene.pan((event.deltaX || event.deltaY) * pixels);
    } else {
      return;
    }
    event.preventDefault();
    actions.moved();
  }, { passive: false });
}

/**
 * @param {HTMLCanvasElement} overview
 * @param {Scene} scene
 * @param {() => void} moved
 */
export function listenToOverview(overview, scene, moved) {
  overview.onpointerdown = overview.onpointermove = (event) => {
    if (event.buttons !== 1) return;
    overview.setPointerCapture(event.pointerId);
    const scale = scene.trace.end / overview.clientWidth;
    const pointed = event.offsetX * scale;
    // A stretch of detail may be much thinner than a pixel.
    const thin = scene.trace.held.find(([from, to]) => (
      Math.max(pointed - from, to - pointed) < CLICK_SLOP * scale));
    const time = thin ? (thin[0] + thin[1]) / 2 : pointed;
    const half = (scene.to - scene.from) / 2;
    scene.show(time - half, time + half);
    moved();
  };
}

/**
 * @param {HTMLElement} element
 * @param {Scene} scene
 * @param {() => void} moved
 * @param {Record<string, () => void>} more what other keys do
 */
export function listenToKeys(element, scene, moved, more) {
  const zoomIn = () => scene.zoom(1 / KEY_ZOOM);
  const zoomOut = () => scene.zoom(KEY_ZOOM);
  const left = () => scene.pan(-KEY_PAN);
  const right = () => scene.pan(KEY_PAN);
  /** @type {Record<string, () => void>} */
  const keys = {
    "+": zoomIn, "=": zoomIn, w: zoomIn, "-": zoomOut, s: zoomOut,
    ArrowLeft: left, a: left, ArrowRight: right, d: right,
    0: () => scene.show(0, scene.trace.end), ...more,
  };
  element.onkeydown = (event) => {
    if (!(event.key in keys) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    keys[event.key]();
    moved();
  };
}
