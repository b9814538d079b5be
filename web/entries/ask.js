// Chapter 13: one question, put to BM25 and to MiniLM, over the book's own paragraphs.
import { button, dot, element, link, make, place, prose, settings, textBox, toUnit } from "../common/page.js";
import { readJson } from "../common/serve.js";
import "../model/ask.css";
import { bm25, terms } from "../model/bm25.js";
import { latestOnly, makeGate } from "../model/gate.js";
import { rowsOf } from "../model/numbers.js";

const BEST = 3;
const EXAMPLES = ["why do some languages pay more?", "do word vectors pick up sexism?", "Viterbi"];

const field = textBox("input", { type: "text", value: EXAMPLES[0] });
const lists = { BM25: make("ol", { "data-part": "BM25" }), MiniLM: make("ol", { "data-part": "MiniLM" }) };
const status = make("p", { "aria-live": "polite", class: "ttv-aside" });
const column = (name, how) => element("div", "", element("b", "", name), element("small", "", how), lists[name]);
const body = make("div", { class: "ttv-answers", hidden: "" }, column("BM25", "by the words that they share"), column("MiniLM", "by the cosine of their vectors"));

const hit = ({ text, title, link: path }, score, asked) => {
  const mark = (words) => words.split(/([\p{L}\p{N}_]+)/u).map((part) => (asked.has(part.toLowerCase()) ? element("mark", "", part) : part));
  const marked = prose(text).flatMap((part) => (part.textContent ? element("code", "", ...mark(part.textContent)) : mark(part)));
  return element("li", "", element("div", "", link(title, path), element("small", "", score.toFixed(2))), element("p", "", ...marked));
};

const gate = makeGate("to search the book in both ways.", (read, files) => {
  const passages = readJson(files["passages.json"]);
  const table = Float32Array.from(new Int8Array(files.vectors));
  const vectors = rowsOf(table, [passages.length, table.length / passages.length]).map(toUnit);
  const byWords = bm25(passages.map(({ text }) => text));

  field.oninput = latestOnly(async () => {
    const query = field.value;
    const { vector, cut } = await read({ parts: [query] });
    const scores = { BM25: byWords(query), MiniLM: vectors.map((other) => dot(vector, other)) };
    for (const [name, all] of Object.entries(scores)) {
      const best = [...all.keys()].filter((n) => all[n] > 0).sort((a, b) => all[b] - all[a]).slice(0, BEST);
      const hits = best.map((n) => hit(passages[n], all[n], new Set(terms(query))));
      lists[name].replaceChildren(...(hits.length ? hits : [element("li", "", "No paragraph has any of these words.")]));
    }
    body.hidden = !query.trim();
    const found = `The best of ${passages.length} paragraphs for “${query.slice(0, 80)}”. Shared words are marked. The two kinds of score cannot be compared.`;
    status.textContent = body.hidden ? "Type a question." : found + (cut ? " MiniLM read only the start of so long a question." : "");
  });
  field.oninput();
  field.focus();
}, [settings.passages]);

const choose = (query) => {
  field.value = query;
  field.oninput?.();
};
place("ask").append(
  element("div", "ttv-fields", element("label", "", "Your question", field)),
  element("div", "ttv-actions", ...EXAMPLES.map((query) => button(query, () => choose(query), "ttv-chip"))),
  gate, status, body,
);
