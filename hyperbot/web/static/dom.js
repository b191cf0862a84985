// Elements are only ever built here, from text nodes, so no name can become markup.

export const $ = (id) => document.getElementById(id);

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (name === "style") Object.entries(value).forEach((rule) => element.style.setProperty(...rule));
    else if (value != null) element.setAttribute(name, value);
  }
  element.append(...children.flat().filter((child) => child || child === 0));
  return element;
}

export const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** Replaces an element's children, unless they are the same: that keeps focus and selection. */
export function show(element, ...children) {
  const fresh = fill(element.cloneNode(), {}, children);
  if (!fresh.isEqualNode(element)) element.replaceChildren(...fresh.childNodes);
}

export const number = (value) => value.toLocaleString("en");

export function clock(seconds, digits = 0) {
  const scale = 10 ** digits;
  const units = Math.max(0, Math.round(seconds * scale));
  const minutes = Math.floor(units / (60 * scale));
  const rest = ((units % (60 * scale)) / scale).toFixed(digits).padStart(digits ? digits + 3 : 2, "0");
  return `${Math.floor(minutes / 60)}:${String(minutes % 60).padStart(2, "0")}:${rest}`;
}

export function meter(share, kind = "") {
  const width = `${Math.round(100 * Math.min(1, share || 0))}%`;
  return html("span", { class: `meter ${kind}` }, html("i", { style: { width } }));
}

export const figure = (label, ...value) =>
  html("div", {}, html("dt", {}, label), html("dd", {}, ...value));

/** The answer's JSON, if it has any. A refusal is thrown with the server's words. */
export async function request(url, options) {
  const response = await fetch(url, options);
  if (!response.ok) throw new Error(await response.text());
  return response.status === 204 ? null : response.json();
}
