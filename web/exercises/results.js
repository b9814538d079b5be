// What a run or a check came to, as elements.
import { element, make, prose, settings } from "../common/page.js";
import { Stopped } from "./python.js";

export const MARKS = { correct: "✓", wrong: "✗", "not attempted": "○", "cannot run here": "–" };

const SMALL_INTEGERS =
  "In this page NumPy's integers have 32 bits, and in a notebook 64, so a large one may overflow only here. Write `dtype=np.int64`.";

const listing = (text) => element("pre", "", text);
export const line = (...parts) => element("p", "", ...parts);
const aside = (text) => element("p", "ttv-aside", ...prose(text));
export const toColab = (text = "Open it in Colab") => make("a", { href: settings.colab }, text);

const failure = (opening, error) => {
  const [first, ...rest] = error.split("\n");
  const parts = [element("b", "", opening), " ", ...prose(first)];
  if (/Colab\.$/.test(first)) parts.push(" ", toColab("Go there"), ".");
  return [line(...parts), ...(rest.length ? [listing(rest.join("\n"))] : [])];
};

const surroundings = ({ elsewhere, aboutRegex }, isWell) => [
  ...(isWell ? [] : elsewhere.flatMap(([title, error]) => failure(`It may depend on “${title}”, whose code failed.`, error))),
  ...(aboutRegex ? [aside(aboutRegex)] : []),
];

export const ofRun = (result) => {
  const { printed, error } = result;
  const quiet = "It ran, and printed nothing. To try your function, add a line that calls it.";
  const parts = [...(printed ? [listing(printed)] : []), ...(error ? failure("Your code stopped.", error) : [])];
  return { look: error ? "wrong" : "", parts: [...(parts.length ? parts : [line(quiet)]), ...surroundings(result, !error)] };
};

export const ofCheck = (verdict) => {
  const { status, summary, evidence, mistake, standIns, error, defined, lacking, largeIntegers, sources } = verdict;
  if (lacking.length) return { look: "", parts: failure("It cannot be checked here.", lacking[0]) };
  if (error && !defined) return { look: "wrong", parts: [...failure("Your code stopped.", error), ...surroundings(verdict)] };
  const heading = `${MARKS[status]} ${status[0].toUpperCase()}${status.slice(1)}.`;
  const inPage = summary.replace(", run its cell, then", ", then").replace(" Run the cell that defines it.", "");
  const parts = [line(element("b", "", heading), " ", ...prose(inPage))];
  if (evidence) parts.push(listing(evidence));
  if (mistake) parts.push(line(element("b", "", "Likely mistake:"), " ", ...prose(mistake)));
  else if (status === "wrong") parts.push(line("If you are stuck, press Hint."));
  if (largeIntegers && /\bnp\.|numpy/.test(Object.values(sources).join())) parts.push(line(...prose(SMALL_INTEGERS)));
  if (standIns) parts.push(line(...prose(standIns)));
  parts.push(...(error ? failure("A line outside the answer failed.", error) : []));
  return { look: status, parts: [...parts, ...surroundings(verdict, status === "correct")] };
};

export const ofFailure = (error) => {
  if (!(error instanceof Stopped)) return { look: "wrong", parts: failure("Python could not run.", error.message) };
  const advice = error.byReader ? "" : " Does a loop never end?";
  return { look: "", parts: [line(element("b", "", `Your code ${error.message}.`), `${advice} Nothing that you wrote is lost.`)] };
};
