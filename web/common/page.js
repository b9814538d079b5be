// What every script of the site shares. Typed text reaches the page only as text.
import { element } from "../../course_utils/display/static/widget.js";
import "./page.css";

export { counted, dot, element, shape, toUnit } from "../../course_utils/display/static/widget.js";

export const ROOT = new URL(document.documentElement.dataset.content_root, location.href);
export const address = (path) => new URL(path, ROOT).href;

// What the build has to tell this page.
export const settings = JSON.parse(document.getElementById("ttv-settings").textContent);

// An element with attributes.
export const make = (tag, attributes, ...children) => {
  const made = element(tag, "", ...children);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
};

export const button = (label, act, className = "") => {
  const made = make("button", { type: "button", class: `ttv-button ${className}` }, label);
  made.addEventListener("click", act);
  return made;
};

export const textBox = (tag, attributes = {}) =>
  make(tag, { autocomplete: "off", autocapitalize: "none", spellcheck: "false", ...attributes });

export const link = (text, path) => make("a", { href: address(path) }, text);

// A sentence in which `names` are code.
export const prose = (text) => text.split(/`([^`]+)`/).map((part, n) => (n % 2 ? element("code", "", part) : part));

export const megabytes = (bytes) => `${Math.ceil(bytes / 1e6)} MB`;

// The place that a `<!-- live: name -->` in the page's source has become.
export const place = (name) => document.querySelector(`[data-live=${name}]`);
