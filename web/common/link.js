// The page's end of a worker, which first loads its files and then answers requests.
import { address, make, megabytes, settings } from "./page.js";

const FROM_DISK = "This page was opened as a file, and must come from a server: run `make serve`.";
const NO_CONNECTION = "The download failed. Check your connection and try again, or reload the page.";

export class Link {
  #worker;
  #waiting = [];

  // `listen` hears of anything that is not a reply: {loaded} bytes, or a {step} begun.
  constructor(script, listen) {
    if (location.protocol === "file:") throw new Error(FROM_DISK);
    this.#worker = new Worker(address(settings.scripts + script), { type: "module" });
    this.#worker.onerror = ({ message }) => this.end(new Error(message || NO_CONNECTION));
    this.#worker.onmessage = ({ data }) => {
      if ("reply" in data) this.#waiting.shift()?.resolve(data.reply);
      else if ("failure" in data) this.end(new Error(data.isDownload ? NO_CONNECTION : data.failure));
      else listen(data);
    };
  }

  get isAlive() {
    return Boolean(this.#worker);
  }

  load(parts) {
    return this.ask(parts.map((part) => ({ ...part, folder: address(part.folder) })));
  }

  ask(request) {
    if (!this.isAlive) return Promise.reject(new Error("It has stopped. Try again."));
    this.#worker.postMessage(request);
    return new Promise((resolve, reject) => this.#waiting.push({ resolve, reject }));
  }

  end(error) {
    this.#worker?.terminate();
    this.#worker = undefined;
    for (const { reject } of this.#waiting.splice(0)) reject(error);
  }
}

export const sizeOf = (parts) => parts.reduce((sum, { bytes }) => sum + bytes, 0);

// A bar, and the function that moves it.
export const progressBar = (what, total) => {
  const [bar, words] = [make("progress", { max: total, "aria-label": `Loading ${what}` }), make("span", {})];
  const move = (loaded) => {
    if (loaded < total) bar.value = loaded;
    else bar.removeAttribute("value");
    words.textContent =
      loaded < total ? `Loading ${what}: ${(loaded / 1e6).toFixed(1)} of ${megabytes(total)}` : `Starting ${what}…`;
  };
  move(0);
  return [make("div", { class: "ttv-progress" }, words, bar), move];
};
