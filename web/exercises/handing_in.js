// The reader's name, their score, and their notebook as a file.
import { address, button, counted, element, make, textBox } from "../common/page.js";
import { BadNotebook, extract, fill } from "./notebook.js";
import { MARKS } from "./results.js";
import { read, standing, watch, write } from "./store.js";
import { boxes, keep, page, sourceOf } from "./work.js";

const LABELS = { name: "Your name", id: "Your student id" };
const who = (key) => `${read(`student/${key}`) ?? ""}`;

export const makeIdentity = () => {
  const fields = Object.entries(LABELS).map(([key, label]) => {
    const field = textBox("input", { type: "text" });
    field.addEventListener("input", () => write(`student/${key}`, field.value));
    watch(() => field.value === who(key) || (field.value = who(key)));
    return element("label", "", label, field);
  });
  return element("div", "ttv-live ttv-fields", ...fields);
};

// `checks` are the questions' own Check buttons, in order.
export const makeScore = (checks) => {
  const [rows, total] = [element("tbody"), make("p", { "aria-live": "polite" })];
  const row = (cell) => {
    const status = standing(page.name, cell.question);
    const words = status in MARKS ? `${MARKS[status]} ${status}` : "not checked";
    return make("tr", { "data-look": status }, element("td", "", make("a", { href: `#${cell.anchor}` }, cell.title)),
      element("td", "", words), element("td", "", `${status === "correct" ? cell.points : 0} / ${cell.points}`));
  };
  const points = (some) => some.reduce((sum, cell) => sum + cell.points, 0);
  const draw = () => {
    rows.replaceChildren(...boxes.map(row));
    const right = boxes.filter(({ question }) => standing(page.name, question) === "correct");
    const text = `Total: ${points(right)} / ${points(boxes)}`;
    if (total.textContent !== text) total.replaceChildren(element("b", "", text));
  };
  const all = button("Score all my answers", async () => {
    if (all.ariaDisabled === "true") return;
    [all.ariaDisabled, all.textContent] = ["true", "Scoring…"];
    let isHalted = false;
    for (const check of checks) isHalted ||= await check();
    [all.ariaDisabled, all.textContent] = ["false", "Score all my answers"];
    if (isHalted) total.append(" Not all were checked. The reason is under the question where it stopped.");
  }, "ttv-main");
  watch(draw);
  return element("div", "ttv-live ttv-score", make("table", { "aria-label": "Your score" }, rows), element("div", "ttv-actions", all, total));
};

export const makeFiles = () => {
  const status = make("p", { "aria-live": "polite" });
  // Fetched early, so that work can be saved after the connection has gone.
  const fetchBlank = () => fetch(address(`_sources/exercises/${page.name}.ipynb`)).then((response) => response.json());
  const early = fetchBlank().catch(() => null);

  const download = async () => {
    const answers = Object.fromEntries(boxes.map((cell) => [cell.question, sourceOf(cell)]));
    const student = { name: who("name"), id: who("id") };
    try {
      const text = fill((await early) ?? (await fetchBlank()), page, answers, student);
      const href = URL.createObjectURL(new Blob([text], { type: "application/x-ipynb+json" }));
      make("a", { href, download: `${page.name}.ipynb` }).click();
      const unnamed = " It has no name in it. To hand it in, give yours at the top of this page, and download it again.";
      status.textContent = `Your answers are in ${page.name}.ipynb.${student.name.trim() ? "" : unnamed}`;
    } catch (error) {
      status.textContent = `Not downloaded. ${error instanceof BadNotebook ? error.message : "Check your connection."}`;
    }
  };

  const open = async (file) => {
    const { answers, student, leftOut } = extract(await file.arrayBuffer(), page);
    const found = boxes.filter(({ question }) => question in answers);
    const lost = found.filter((cell) => ![cell.source, answers[cell.question]].includes(sourceOf(cell)));
    const warning = `This file will replace what you have written for ${lost.map((cell) => cell.question).join(", ")}.`;
    if (lost.length && !confirm(warning)) return "Nothing was changed.";
    for (const cell of found) keep(cell, answers[cell.question]);
    for (const key in LABELS) if (student[key]) write(`student/${key}`, student[key]);
    const starts = leftOut.map((source) => `“${source.trim().split("\n")[0].slice(0, 50)}”`).join(", ");
    const rest = starts && `, and ${counted(leftOut.length, "code cell")} with no place here, starting ${starts}`;
    const taken = `Took ${counted(found.length, "answer")} from ${file.name}${student.name ? `, by ${student.name}` : ""}.`;
    return `${taken} Left in the file: its text cells${rest}.`;
  };

  const picker = make("input", { type: "file", accept: ".ipynb", hidden: "" });
  picker.addEventListener("change", async () => {
    const [file] = picker.files;
    status.textContent = await open(file).catch((error) => `${file.name} was not opened. ${error.message}`);
    picker.value = "";
  });
  const actions = [button("Download my notebook", download, "ttv-main"), button("Open a notebook", () => picker.click())];
  return make("div", { class: "ttv-live", id: "my-notebook" }, element("div", "ttv-actions", ...actions, picker), status);
};
