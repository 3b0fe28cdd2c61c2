// Opens the waterfall of the item behind a dot of a latency chart.
import { all } from "flowprof/dom.js";

/**
 * @param {SVGCircleElement[]} spikes
 * @param {MouseEvent} event
 * @returns {SVGCircleElement}
 */
function nearest(spikes, event) {
  const distances = spikes.map((spike) => {
    const { x, y, width, height } = spike.getBoundingClientRect();
    return Math.hypot(x + width / 2 - event.clientX, y + height / 2 - event.clientY);
  });
  return spikes[distances.indexOf(Math.min(...distances))];
}

/**
 * @param {HTMLElement} history
 * @param {(waterfall: HTMLElement) => void} onShown
 */
function enliven(history, onShown) {
  const spikes = all(history, ".spike", SVGCircleElement);
  const waterfalls = all(history, "template", HTMLTemplateElement);
  const [plot] = all(history, ".latency > svg", SVGSVGElement);
  const [chosen] = all(history, ".chosen", HTMLElement);
  if (spikes.length === 0) return;

  /** @param {SVGCircleElement} spike */
  const choose = (spike) => {
    for (const other of spikes) other.ariaPressed = String(other === spike);
    chosen.replaceChildren(waterfalls[spikes.indexOf(spike)].content.cloneNode(true));
    all(chosen, ".waterfall", HTMLElement).forEach(onShown);
  };
  /** @param {SVGCircleElement | null} spike */
  const point = (spike) => {
    for (const other of spikes) other.classList.toggle("near", other === spike);
  };

  plot.onclick = (event) => choose(nearest(spikes, event));
  plot.onpointermove = (event) => point(nearest(spikes, event));
  plot.onpointerleave = () => point(null);
  for (const spike of spikes) {
    spike.onkeydown = (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      choose(spike);
    };
  }
  if (chosen.firstChild) choose(spikes[0]);
}

/** @param {(waterfall: HTMLElement) => void} onShown hears of each waterfall as it appears */
export function enlivenSpikes(onShown) {
  for (const history of all(document, ".history", HTMLElement)) enliven(history, onShown);
}
