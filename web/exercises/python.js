// Starting the worker that runs Python, and ending it when the reader's code does not.
import { Link, progressBar, sizeOf } from "../common/link.js";
import { make, settings } from "../common/page.js";

const SECONDS = 10; // for one cell, or for the check of one question

// `step` is the number of the cell that was running, or the name of the question.
export class Stopped extends Error {
  constructor(step, byReader) {
    super(byReader ? "was stopped" : `was stopped, as it was still running after ${SECONDS} seconds`);
    Object.assign(this, { step, byReader });
  }
}

let link, loading, timer, step;
let queue = Promise.resolve();

export const stop = (byReader) => link?.end(new Stopped(step, byReader));

export const start = async () => {
  if (link?.isAlive) return loading;
  const [bar, move] = progressBar("Python", sizeOf([settings.python]));
  step = undefined;
  link = new Link("python-worker.js", (news) => {
    if ("loaded" in news) return move(news.loaded);
    step = news.step;
    clearTimeout(timer);
    timer = setTimeout(stop, 1000 * SECONDS, false);
  });
  const notice = document.body.appendChild(make("div", { class: "ttv-live ttv-toast" }, bar));
  return (loading = link.load([settings.python]).finally(() => notice.remove()));
};

// One request at a time. Each is made when its turn comes, from the code as it is then.
export const ask = (makeRequest) => {
  const turn = queue.then(async () => {
    await start();
    return link.ask(makeRequest()).finally(() => clearTimeout(timer));
  });
  queue = turn.catch(() => {});
  return turn;
};
