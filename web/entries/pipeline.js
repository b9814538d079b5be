// The front page: two sentences become tokens, ids, vectors and one number.
import { button, counted, dot, element, link, make, place, settings, shape, textBox } from "../common/page.js";
import { latestOnly, makeGate } from "../model/gate.js";
import "../model/pipeline.css";

const ROWS = 14; // of tokens, before the middle ones are left out
const examples = Object.entries(settings.examples).map(([name, example]) => ({ name, ...example }));
const [opening] = examples[0].pair;
const SHOWN = opening.rows[0].length;

// Blue for a number above zero, and orange for one below. `full` gets the whole colour.
const squares = (numbers, full, className) => {
  const square = (value) => {
    const made = make("i", { title: value.toFixed(3), class: value < 0 ? "ttv-below" : "" });
    made.style.opacity = Math.min(1, 0.06 + Math.abs(value) / full);
    return made;
  };
  return make("span", { class: className, "aria-hidden": "true" }, ...Array.from(numbers, square));
};

const heading = (text, chapters, page) => element("span", "", text, link(chapters, `chapters/${page}.html`));

const lane = ({ tokens, ids, rows, states, vector, cut }) => {
  const row = (token, n) =>
    element("div", "ttv-token-row", element("code", n && n < tokens.length - 1 ? "" : "ttv-marker", token), element("small", "", ids[n]),
      squares(rows[n].slice(0, SHOWN), 0.09, "ttv-strip"), make("span", { "aria-hidden": "true" }, "›"), squares(states[n].slice(0, SHOWN), 0.9, "ttv-strip"));
  const all = tokens.map(row);
  if (all.length > ROWS) all.splice(ROWS - 5, all.length - ROWS + 1, element("small", "", `… ${counted(all.length - ROWS + 1, "more token")} …`));
  if (cut) all.push(element("small", "", `The model reads ${tokens.length} tokens at most, so ${counted(cut, "token")} went unread.`));
  const start = Array.from(vector.slice(0, 4), (value) => value.toFixed(3).replace("-", "−")).join(", ");
  return [
    element("div", "ttv-columns", heading("Tokens, ids", "Chapters 1–4", "01_text_to_tokens"),
      heading("Table rows", "Chapters 5–7", "05_the_embedding_table"), heading("In context", "Chapters 8–12", "attention")),
    element("div", "ttv-token-rows", ...all),
    element("div", "ttv-pooling", heading("Averaged to one vector", "Chapter 13", "13_retrieval")),
    squares(vector, 0.12, "ttv-vector"),
    element("small", "ttv-numbers", `${start}, … (${vector.length} numbers)`),
  ];
};

// The two vectors, drawn at the angle that they really make.
const arrows = [0, 1].map((n) =>
  shape("g", { class: "ttv-arrow" }, shape("path", { d: "M0 0V-50M-4 -43L0 -51L4 -43" }), shape("text", { y: -58 }, n + 1)));
const wedge = shape("path", { class: "ttv-wedge" });
const number = make("output", { "data-part": "similarity", "aria-label": "Similarity" });
const result = element("div", "ttv-result",
  shape("svg", { viewBox: "-72 -70 144 82", role: "img", "aria-label": "The angle between the two vectors" }, wedge, ...arrows),
  element("div", "", element("span", "", "Similarity"), number, element("small", "", "near 0: unrelated · 1: same")));

const lanes = [0, 1].map((n) => make("div", { class: "ttv-lane", "data-lane": n + 1 }));
const fields = ["First", "Second"].map((which) => textBox("input", { type: "text", "aria-label": `${which} sentence` }));

const draw = (readings) => {
  readings.forEach((reading, n) => lanes[n].replaceChildren(...lane(reading)));
  const cosine = Math.min(1, dot(readings[0].vector, readings[1].vector));
  const half = Math.acos(cosine) / 2;
  arrows.forEach((arrow, n) => (arrow.style.transform = `rotate(${n ? half : -half}rad)`));
  const [x, y] = [34 * Math.sin(half), -34 * Math.cos(half)];
  wedge.setAttribute("d", `M0 0L${-x} ${y}A34 34 0 0 1 ${x} ${y}Z`);
  number.value = (Math.round(100 * cosine) / 100).toFixed(2).replace("-", "−");
};

const note = make("p", { class: "ttv-note", "aria-live": "polite" });

let readTyped;
const update = () => {
  const example = examples.find(({ pair }) => pair.every(({ text }, n) => text === fields[n].value));
  examples.forEach((one, n) => choices[n].setAttribute("aria-pressed", one === example));
  const isEmpty = fields.some(({ value }) => !value.trim());
  const own = readTyped ? "Your own sentences, read by the model as you type." : "Load the model to have it read your own sentences.";
  note.textContent = example?.note ?? (isEmpty ? "Type a sentence in each box." : own);
  root.classList.toggle("ttv-behind", isEmpty || !(example || readTyped));
  if (readTyped) readTyped();
  else if (example) draw(example.pair);
};

const choose = (pair) => {
  pair.forEach(({ text }, n) => (fields[n].value = text));
  update();
};
const choices = examples.map(({ name, pair }) => button(name, () => choose(pair), "ttv-chip"));

const gate = makeGate("to type any two sentences of your own.", (read) => {
  const readOne = async ({ value }) => {
    const reading = await read({ parts: [value], wanted: ["rows", "states"] });
    return { ...reading, states: reading.states.at(-1) };
  };
  readTyped = latestOnly(async () => draw(await Promise.all(fields.map(readOne))));
  root.dataset.ready = "";
  fields[0].focus();
  update();
});

const root = place("pipeline");
root.append(
  element("b", "ttv-title", "How alike are two sentences?"),
  make("div", { class: "ttv-actions", role: "group", "aria-label": "Examples" }, ...choices),
  ...fields.map((field, n) => element("label", "ttv-sentence", element("b", "", n + 1), field)),
  gate, result, note, ...lanes,
  element("small", "ttv-key", `The similarity is the cosine of the angle between the two vectors. The model is MiniLM, and runs on your own device. Each square is a number, blue above zero and orange below. A token has ${opening.vector.length} numbers, of which ${SHOWN} are shown. [CLS] and [SEP] mark the ends of a text, and ## the later part of a word.`),
);
root.addEventListener("input", update);
choose(examples[0].pair);
document.querySelector("article div.cell").remove(); // the still picture, which this replaces
