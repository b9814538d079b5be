// The reader's work, in the browser's storage. Each answer has an entry of its own, so
// that two tabs which work on two questions cannot undo each other.
import { ROOT } from "../common/page.js";

const VERSION = 1;
const PREFIX = `text-to-vectors:${ROOT.pathname}:`; // forks on one host share its storage
const unkept = new Map(); // what the browser refused, for as long as this page is open

export const read = (key) => {
  if (unkept.has(key)) return unkept.get(key);
  try {
    const entry = JSON.parse(localStorage.getItem(PREFIX + key));
    return entry?.version === VERSION ? entry.value : undefined;
  } catch {
    return undefined;
  }
};

export const write = (key, value) => {
  try {
    localStorage.setItem(PREFIX + key, JSON.stringify({ version: VERSION, value }));
    unkept.delete(key);
  } catch {
    unkept.set(key, value);
  }
  dispatchEvent(new Event("ttv-stored"));
};

export const isKeeping = () => {
  try {
    localStorage.setItem(`${PREFIX}trial`, "");
    localStorage.removeItem(`${PREFIX}trial`);
  } catch {
    return false;
  }
  return !unkept.size;
};

export const holdsUnkeptWork = () => unkept.size > 0;

// Now, and whenever this tab or another has written. A page that Back revives missed those.
export const watch = (refresh) => {
  addEventListener("storage", ({ key }) => key?.endsWith(":trial") || refresh());
  for (const event of ["ttv-stored", "pageshow"]) addEventListener(event, refresh);
  refresh();
};

export const answerKey = (exercise, question) => `${exercise}/${question}/answer`;
export const verdictKey = (exercise, question) => `${exercise}/${question}/verdict`;

// A verdict names the code that it was on: the answer's, and that of the boxes it leans on.
// A box that holds its starter counts as null.
export const isFresh = (exercise, { sources }) =>
  Object.entries(sources).every(([question, source]) => (read(answerKey(exercise, question)) ?? null) === source);

// The status of a verdict that still holds. Or else "changed", or "" if nothing is written.
export const standing = (exercise, question) => {
  const verdict = read(verdictKey(exercise, question));
  if (verdict && isFresh(exercise, verdict)) return verdict.status;
  return typeof read(answerKey(exercise, question)) === "string" ? "changed" : "";
};
