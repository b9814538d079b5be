// One question: its editor, its buttons, its hints and its verdict.
import { button, element, make, prose } from "../common/page.js";
import { makeEditor } from "./editor.js";
import { start, stop } from "./python.js";
import { line, ofCheck, ofFailure, ofRun } from "./results.js";
import { isFresh, isKeeping, watch } from "./store.js";
import { check, keep, page, run, sourceOf, verdictOn } from "./work.js";

export const NOT_KEPT = "This browser is not keeping your answers. Download your notebook before you leave this page.";

// Where a result is shown, and the button that ends the wait for one.
const makeOutput = () => {
  const status = make("div", { role: "status", class: "ttv-verdict" });
  const stopper = button("Stop", () => stop(true));
  const output = { status, stopper, isBusy: false };
  output.show = ({ look, parts, verdict }) => {
    output.verdict = verdict;
    status.dataset.look = look;
    status.classList.remove("ttv-stale");
    status.replaceChildren(...parts);
  };
  // Resolves to whether the reader stopped it, or Python could not be had.
  output.await = async (doing, work) => {
    if (output.isBusy) return false;
    output.isBusy = true;
    output.show({ look: "", parts: [line(doing)] });
    const timer = setTimeout(() => (stopper.hidden = false), 1000);
    const result = await work().catch((error) => ({ ...ofFailure(error), halts: error.byReader ?? true }));
    clearTimeout(timer);
    if (document.activeElement === stopper) stopper.parentElement.firstChild.focus();
    [output.isBusy, stopper.hidden] = [false, true];
    output.show(result);
    return Boolean(result.halts);
  };
  stopper.hidden = true;
  return output;
};

export const makeQuestion = (cell) => {
  const output = makeOutput();
  const doRun = () => output.await("Running…", async () => ofRun(await run(cell)));
  const lastVerdict = () => ({ ...ofCheck(verdictOn(cell)), verdict: verdictOn(cell) });
  const doCheck = () => output.await("Checking…", () => check(cell).then(lastVerdict)).finally(markIfStale);
  const markIfStale = () => output.status.classList.toggle("ttv-stale", Boolean(output.verdict) && !isFresh(page.name, output.verdict));

  const hints = make("ol", { class: "ttv-hints", "aria-live": "polite" });
  const hint = () => {
    const n = hints.children.length;
    if (n === cell.hints.length) return;
    hints.append(element("li", "", element("b", "", `Hint ${n + 1} of ${cell.hints.length}: `), ...prose(cell.hints[n])));
    hinter.setAttribute("aria-disabled", n + 1 === cell.hints.length);
  };
  const hinter = button("Hint", hint);

  const reset = () => {
    const before = sourceOf(cell);
    if (before === cell.source) return;
    keep(cell, cell.source);
    const undo = button("Undo", () => {
      keep(cell, before);
      resetter.focus();
      output.show({ look: "", parts: [line("Your code is back.")] });
    });
    output.show({ look: "", parts: [line("The box is as it was at the start. ", undo)] });
  };
  const resetter = button("Reset", reset, "ttv-quiet");

  let hasStarted = false;
  const onEdit = (source) => {
    keep(cell, source);
    if (!hasStarted) start().catch(() => {}); // a failure is told at the first Run or Check
    hasStarted = true;
  };
  const keys = { "Shift-Enter": doRun, "Mod-Enter": doCheck };
  const editor = makeEditor({ source: sourceOf(cell), label: `Your code for ${cell.question}`, keys, onEdit });
  const note = element("p", "ttv-aside");

  let shown;
  watch(() => {
    editor.show(sourceOf(cell));
    const verdict = verdictOn(cell);
    if (verdict && JSON.stringify(verdict) !== shown && !output.isBusy) output.show(lastVerdict());
    shown = JSON.stringify(verdict);
    markIfStale();
    note.textContent = isKeeping() ? "" : NOT_KEPT;
  });

  const actions = element("div", "ttv-actions", button("Run", doRun), button("Check", doCheck, "ttv-main"), hinter, output.stopper, resetter);
  const dom = make("div", { class: "ttv-live ttv-question", "data-question": cell.question, role: "group", "aria-label": cell.title },
    editor.dom, actions, output.status, hints, note);
  return { dom, check: doCheck };
};

// A cell of ours that tries the reader's answer out.
export const makeExperiment = (cell) => {
  const output = makeOutput();
  const act = () => output.await("Running…", async () => ofRun(await run(cell)));
  return element("div", "ttv-live ttv-experiment", element("div", "ttv-actions", button("Run the experiment", act), output.stopper), output.status);
};
