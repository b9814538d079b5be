// The attention primer: where each head of each layer looks, in the reader's sentence.
import { button, counted, element, make, place, shape, textBox } from "../common/page.js";
import "../model/attention.css";
import { latestOnly, makeGate } from "../model/gate.js";

const [MOST, ROW] = [32, 28]; // tokens, and the pixels of a token's row
let reading;
const at = { layer: 0, head: 2, query: 2 };

const field = textBox("input", { type: "text", value: "Ada washed the cup and then she dried it." });
const story = make("p", { "aria-live": "polite" });
const grid = make("div", { class: "ttv-heads", "aria-hidden": "true" });
const [queries, keys] = [element("div", "ttv-queries"), element("div", "ttv-keys")];
const lines = shape("svg", { preserveAspectRatio: "none", role: "img", "aria-label": "A line from each token to each, as heavy as its weight" });

const slider = (name, label) => {
  const [input, shown] = [make("input", { type: "range", min: 0, "aria-label": label, autocomplete: "off" }), element("span")];
  input.addEventListener("input", () => move({ [name]: input.valueAsNumber }));
  const set = (count) => {
    input.max = count - 1;
    shown.textContent = input.value = at[name];
  };
  return { dom: element("label", "ttv-slider", element("b", "", label), shown, input), set };
};
const [layers, heads] = [slider("layer", "Layer"), slider("head", "Head")];

const thumbnail = (weights, layer, head) => {
  const canvas = make("canvas", { width: weights.length, height: weights.length, title: `Layer ${layer}, head ${head}` });
  const pixels = weights.flatMap((row) => Array.from(row, (weight) => [47, 138, 208, 255 * weight ** 0.7]).flat());
  canvas.getContext("2d").putImageData(new ImageData(Uint8ClampedArray.from(pixels), weights.length), 0, 0);
  canvas.addEventListener("click", () => move({ layer, head }));
  return canvas;
};

const move = (to) => {
  Object.assign(at, to);
  const { tokens, attention, cut } = reading;
  const weights = attention[at.layer][at.head];
  const own = weights[at.query];
  layers.set(attention.length);
  heads.set(attention[0].length);
  grid.querySelectorAll("canvas").forEach((one, n) => one.classList.toggle("ttv-chosen", n === at.layer * attention[0].length + at.head));
  [...queries.children].forEach((one, n) => one.setAttribute("aria-pressed", n === at.query));
  lines.replaceChildren(...weights.flatMap((row, i) => Array.from(row).flatMap((weight, j) => weight < 0.02 ? [] :
    shape("path", { d: `M0 ${i + 0.5}C.5 ${i + 0.5} .5 ${j + 0.5} 1 ${j + 0.5}`, class: i === at.query ? "ttv-own" : "", "stroke-width": 0.5 + 7 * weight }))));
  keys.replaceChildren(...tokens.map((token, n) => {
    const key = make("div", { "data-weight": own[n] }, element("code", "", token), element("small", "", own[n].toFixed(2)));
    key.style.setProperty("--share", `${100 * own[n]}%`);
    return key;
  }));
  const most = own.indexOf(Math.max(...own));
  const rest = cut ? ` Only ${MOST} tokens fit here, so the last ${counted(cut, "token")} went unread.` : "";
  story.replaceChildren(`In head ${at.head} of layer ${at.layer}, “`, element("code", "", tokens[at.query]), "” looks most at “",
    element("code", "", tokens[most]), `”, with a weight of ${own[most].toFixed(2)}.${rest}`);
};

const show = (next) => {
  const { tokens, attention } = (reading = next);
  const numbers = ["", ...attention[0].keys()].map((head) => element("small", "", head));
  grid.replaceChildren(...numbers, ...attention.flatMap((layer, l) => [element("small", "", l), ...layer.map((weights, h) => thumbnail(weights, l, h))]));
  queries.replaceChildren(...tokens.map((token, query) => button(token, () => move({ query }), "ttv-quiet")));
  lines.setAttribute("viewBox", `0 0 1 ${tokens.length}`);
  lines.style.height = `${ROW * tokens.length}px`;
  move({ query: Math.min(at.query, tokens.length - 1) });
};

const body = make("div", { hidden: "" },
  element("p", "ttv-aside", "Each small square is one head's table of weights. A row of squares is a layer, counted from 0. Pick a square, and then a token."),
  grid, element("div", "ttv-fields", layers.dom, heads.dom),
  element("div", "ttv-links", element("b", "", "This token…"), element("span"), element("b", "", "…looks at these"), queries, lines, keys), story);

const gate = makeGate("to see the attention of all its 72 heads.", (read) => {
  field.oninput = latestOnly(async () => {
    show(await read({ parts: [field.value], most: MOST, wanted: ["attention"] }));
    body.hidden = false;
  });
  field.oninput();
  field.focus();
});
place("attention").append(element("div", "ttv-fields", element("label", "", "Your sentence", field)), gate, body);
