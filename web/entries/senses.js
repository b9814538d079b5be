// Chapter 9: the reader's own uses of a word, sent to the layer slider.
import { button, dot, element, make, place, textBox, toUnit } from "../common/page.js";
import { latestOnly, makeGate } from "../model/gate.js";
import { mapsOf, meanOf } from "../model/numbers.js";

const MOST = 8; // sentences of one sense that the map has room for
const START = {
  "First sense": ["A bat flew out of the cave", "The bat sleeps upside down", "A hungry bat hunts moths"],
  "Second sense": ["She swung the bat at the ball", "His cricket bat is made of willow", "The player dropped the bat and ran"],
};
class Unfit extends Error {}

const word = textBox("input", { type: "text", value: "bat" });
const lists = Object.entries(START).map(([sense, lines]) => [sense, textBox("textarea", { rows: 4 }), lines]);
for (const [, box, lines] of lists) box.value = lines.join("\n");
const status = make("p", { "aria-live": "polite" });
const slider = document.querySelector(".ttv-layers");

// Each sentence as its sense, and as the parts before the word, of it, and after it.
const typedUses = () => {
  const wanted = word.value.trim();
  if (!wanted) throw new Unfit("Give the word whose senses these are.");
  const letter = String.raw`[\p{L}\p{N}\p{M}]`;
  const pattern = new RegExp(`(?<!${letter})${wanted.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")}(?!${letter})`, "iu");
  return lists.flatMap(([sense, box]) => {
    const lines = box.value.split("\n").map((line) => line.trim()).filter(Boolean);
    if (!lines.length || lines.length > MOST) throw new Unfit(`Give from 1 to ${MOST} sentences for the ${sense.toLowerCase()}, one to a line.`);
    return lines.map((line) => {
      const found = pattern.exec(line);
      if (!found) throw new Unfit(`“${line}” does not have “${wanted}” as a whole word.`);
      return [sense, [line.slice(0, found.index), found[0], line.slice(found.index + found[0].length)]];
    });
  });
};

// The word's vector at each layer. A word of several tokens gets their mean.
const statesOf = async (read, parts) => {
  const { states, counts: [before, length], cut } = await read({ parts, wanted: ["states"] });
  if (cut) throw new Unfit(`“${parts.join("").slice(0, 40)}…” is longer than the model can read.`);
  if (!length) throw new Unfit("The tokenizer finds nothing in that word.");
  return states.map((layer) => toUnit(meanOf(layer.slice(1 + before, 1 + before + length))));
};

const gate = makeGate("to put these sentences on the slider.", (read) => {
  const send = latestOnly(async () => {
    try {
      const uses = typedUses();
      const states = await Promise.all(uses.map(([, parts]) => statesOf(read, parts)));
      const layers = states[0].map((_, layer) => states.map((use) => use[layer]));
      const detail = {
        word: `${word.value.trim()} (yours, in MiniLM)`,
        uses: uses.map(([sense, parts]) => [sense, parts.map((part) => part.replaceAll("*", "∗")).join("*")]),
        places: mapsOf(layers),
        cosines: layers.map((vectors) => vectors.map((a) => vectors.map((b) => dot(a, b)))),
      };
      slider.dispatchEvent(new CustomEvent("ttv-uses", { detail }));
      status.textContent = "Your sentences are on the slider above.";
      slider.scrollIntoView({ block: "nearest" });
      slider.querySelector("input[type=range]").focus();
    } catch (error) {
      if (!(error instanceof Unfit)) throw error;
      status.textContent = error.message;
    }
  });
  actions.replaceChildren(button("Put them on the slider", send, "ttv-main"));
  place("senses").oninput = () => (status.textContent = "The slider does not have these changes yet.");
  send();
});
const actions = element("div", "ttv-actions");

place("senses").append(
  element("div", "ttv-fields", element("label", "", "Your word", word)),
  element("div", "ttv-fields", ...lists.map(([sense, box]) => element("label", "", `${sense}, a sentence to a line`, box))),
  gate, actions, status,
);
