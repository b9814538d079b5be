// An exercise page: each of the notebook's code cells becomes what its role calls for.
import { element, make, megabytes, settings } from "../common/page.js";
import "../exercises/exercises.css";
import { makeFiles, makeIdentity, makeScore } from "../exercises/handing_in.js";
import { NOT_KEPT, makeExperiment, makeQuestion } from "../exercises/question.js";
import { holdsUnkeptWork, isKeeping, watch } from "../exercises/store.js";
import { page } from "../exercises/work.js";

const checks = [];
const drawn = document.querySelectorAll("article div.cell");
page.cells.forEach((cell, n) => {
  const old = drawn[n];
  if (cell.question) {
    const { dom, check } = makeQuestion(cell);
    cell.anchor = old.closest("section").id;
    checks.push(check);
    old.replaceWith(dom);
  } else if (cell.role === "identity") old.replaceWith(makeIdentity());
  else if (cell.role === "finish") old.replaceWith(makeScore(checks));
  else if (cell.role === "experiment") old.after(makeExperiment(cell));
  else if (["set-up", "check"].includes(cell.role)) old.remove();
  else if (cell.role === "start") {
    const imports = cell.source.split("\n").filter((line) => /^(import|from) (?!course_utils)/.test(line));
    const listed = imports.flatMap((line, n) => [n ? ", " : "", element("code", "", line)]);
    old.replaceWith(...(imports.length ? [element("p", "", "Already imported for every box: ", ...listed, ".")] : []));
  }
});
document.querySelector("#handing-in > h2").after(makeFiles());
document.querySelector(".ttv-launch a[href$='.ipynb'][download]").textContent = "Download blank";
// The theme's menu offers the blank notebook too, which might be handed in by mistake.
document.querySelector(".btn-download-source-button")?.closest("li").remove();

const kept = make("span", { "aria-live": "polite" });
const key = (name) => element("kbd", "", name);
document.querySelector("[data-live=exercise]").replaceChildren(
  element("p", "", element("b", "", "Answer here, in the page. "),
    `Python (${megabytes(settings.python.bytes)}) loads when you start to type, and runs on your own device. `, kept),
  make("p", { id: "ttv-keys", class: "ttv-aside" }, key("Shift+Enter"), " runs, ", key("Ctrl+Enter"), " checks, and ",
    key("Esc"), " then ", key("Tab"), " leaves a box."),
);
watch(() => {
  const [file, isKept] = [make("a", { href: "#handing-in" }, "take them away as a notebook"), isKeeping()];
  if (kept.dataset.is === `${isKept}`) return;
  kept.dataset.is = isKept;
  kept.replaceChildren(...(isKept ? ["Your answers are kept in this browser, and you can ", file, "."] : [element("b", "", NOT_KEPT)]));
});
addEventListener("beforeunload", (event) => holdsUnkeptWork() && event.preventDefault());
