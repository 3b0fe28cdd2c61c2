// Small helpers for the document.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} [properties]
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, properties = {}) {
  return Object.assign(document.createElement(tag), properties);
}

/**
 * @template {Element} Type
 * @param {ParentNode} parent
 * @param {string} selector
 * @param {new () => Type} type
 * @returns {Type[]}
 */
export function all(parent, selector, type) {
  const found = [...parent.querySelectorAll(selector)];
  return /** @type {Type[]} */ (found.filter((element) => element instanceof type));
}

/**
 * What flp_html_open_data() wrote, or null if the page has none with that id.
 * @param {string} id
 * @returns {unknown}
 */
export function dataOf(id) {
  return JSON.parse(document.getElementById(id)?.textContent ?? "null");
}
