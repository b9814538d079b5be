// The button that loads the model, and what it hands over when that is done.
import { Link, progressBar, sizeOf } from "../common/link.js";
import { button, element, make, megabytes, prose, settings } from "../common/page.js";
import "./model.css";

// `onReady` gets a function that reads a text, and the files of any `more` parts.
export const makeGate = (invitation, onReady, more = []) => {
  const size = sizeOf([settings.model, ...more]);
  const words = make("span", { "aria-live": "polite" }, invitation);
  const gate = element("div", "ttv-gate");

  const fail = (error) => {
    words.replaceChildren(element("b", "", "The model could not be run. "), ...prose(error.message));
    gate.replaceChildren(opener, words);
    gate.hidden = false;
    opener.focus();
  };
  const load = async () => {
    const [bar, move] = progressBar("the model", size);
    gate.replaceChildren(bar);
    const link = new Link("model-worker.js", ({ loaded }) => move(loaded));
    const files = await link.load([settings.model, ...more.map((part) => ({ ...part, forPage: true }))]);
    const read = (request) => link.ask(request).catch((error) => (fail(error), Promise.reject(error)));
    gate.hidden = true;
    onReady(read, files);
  };
  const opener = button(`Load the model (${megabytes(size)})`, () => load().catch(fail), "ttv-main");
  gate.append(opener, words);
  return gate;
};

// However fast the reader types, `work` runs once at a time, and last for the last text.
export const latestOnly = (work) => {
  let [isRunning, isDue] = [false, false];
  return async () => {
    isDue = true;
    if (isRunning) return;
    for (isRunning = true; isDue; ) {
      isDue = false;
      await work().catch(console.error); // the gate has told the reader
    }
    isRunning = false;
  };
};
