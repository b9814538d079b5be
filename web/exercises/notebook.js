// The reader's work as an .ipynb file, and back again. `page` is the build's account of
// the exercise: its name, and its code cells, each with an id, a role and a source.
import { pythonLanguage } from "@codemirror/lang-python";

const isBroken = ({ source }) => {
  const cursor = pythonLanguage.parser.parse(`${source}\n`).cursor();
  while (cursor.next()) if (cursor.type.isError) return true;
  return false;
};
const textOf = (cell) => [cell.source ?? ""].flat().join("").replace(/\r\n?/g, "\n");
const squeezed = (source) => source.replace(/\s+/g, "");
const DEFINES = /^(def |class |import |from \S+ import |@|[\w, ]+(:[^=\n]+)?=(?!=))/m;
const WHO = { name: "student_name", id: "student_id" };

export class BadNotebook extends Error {}

// `blank` is the exercise's notebook, and `answers` maps each question to its code.
export const fill = (blank, page, answers, student) => {
  const quoted = (text) => JSON.stringify(text.replace(/\s+/g, " ").trim());
  const identity = Object.entries(WHO).map(([key, variable]) => `${variable} = ${quoted(student[key])}`);
  const sources = new Map(page.cells.filter((cell) => cell.question).map((cell) => [cell.id, answers[cell.question]]));
  sources.set(page.cells.find((cell) => cell.role === "identity").id, identity.join("\n"));
  const isBlank = ({ id, source, role }) =>
    role === "set-up" || blank.cells.some((cell) => cell.id === id && textOf(cell) === source);
  if (!page.cells.every(isBlank)) throw new BadNotebook("The site has changed since this page was opened. Reload it.");
  const lines = (source) => source.match(/[^\n]*\n|[^\n]+/g) ?? [];
  const cells = blank.cells.map((cell) => (sources.has(cell.id) ? { ...cell, source: lines(sources.get(cell.id)) } : cell));
  return `${JSON.stringify({ ...blank, cells }, null, 1)}\n`;
};

const codeCells = (bytes) => {
  let text, cells;
  try {
    text = new TextDecoder("utf-8", { fatal: true }).decode(bytes);
    ({ cells } = JSON.parse(text));
  } catch {
    if (text?.includes("\0") ?? true) throw new BadNotebook("It is not text in UTF-8, as a notebook is. Save it again from Jupyter or Colab.");
    if (!text.trim()) throw new BadNotebook("It is empty.");
    if (text.trimStart().startsWith("{")) throw new BadNotebook("It is damaged, or was cut short. Download it again.");
  }
  if (!Array.isArray(cells)) throw new BadNotebook("It is not a notebook. Choose an .ipynb file.");
  return cells.filter((cell) => cell?.cell_type === "code").map((cell) => ({ id: cell.id ?? cell.metadata?.id, source: textOf(cell) }));
};

const typed = (variable, cells) => {
  const line = new RegExp(String.raw`^\s*${variable} *= *(?:"((?:\\.|[^"\\\n])*)"|'(.*)'|([^#\n]*))`, "gm");
  const found = cells.flatMap(({ source }) => [...source.matchAll(line)]);
  return found.map(([, double, single, bare]) => (double ?? single ?? bare).replace(/\\(["'\\])/g, "$1").trim()).find(Boolean);
};

// The file may have been through Jupyter or Colab, and have cells added, moved or renamed.
// Returns the answers that it holds, whose they are, and the code that was left out.
export const extract = (bytes, page) => {
  const cells = codeCells(bytes);
  const boxes = page.cells.filter((cell) => cell.question);
  const boxOf = ({ id, source }) =>
    boxes.find(({ question }) => new RegExp(String.raw`^(def|class) +${question}\b|^${question} *=`, "m").test(source)) ??
    boxes.find((box) => box.id === id);
  const named = cells.map(({ source }) => source.match(/start_exercise\(\s*["'](\w+)["']/)?.[1]).find(Boolean);
  if (named && named !== page.name) throw new BadNotebook(`It is the notebook of ${named}, and this page is ${page.name}.`);
  if (!named && !cells.some(boxOf)) throw new BadNotebook("It holds none of this page's questions.");

  const handedOut = new Set(page.cells.map(({ source }) => squeezed(source)));
  const startLines = page.cells.find(({ role }) => role === "start").source.split("\n");
  const isOurs = (line) => startLines.includes(line) || /start_exercise|^\s*student_(name|id) *=/.test(line);
  const [parts, leftOut] = [new Map(boxes.map((box) => [box, []])), []];
  const helpers = []; // which go into the box of the next answer, or else of the last
  const own = cells.filter(({ source }) => !handedOut.has(squeezed(source)) && !/install_missing\(|^# A picture/.test(source));
  for (const cell of own) {
    const box = boxOf(cell);
    if (box) {
      // An abandoned draft would break the whole box, where in a notebook it only fails.
      const isDraft = isBroken(cell) && own.some((other) => boxOf(other) === box && !isBroken(other));
      if (isDraft) leftOut.push(cell.source);
      else parts.get(box).push(...helpers.splice(0), cell.source);
      continue;
    }
    const isMixed = /start_exercise\(|^\s*student_(name|id) *=/m.test(cell.source);
    const source = (isMixed ? cell.source.split("\n").filter((line) => !isOurs(line)).join("\n") : cell.source).trim();
    if (DEFINES.test(source) && !isBroken({ source }) && !/exercise\.(passed|ready)\(/.test(source)) helpers.push(source);
    else if (source) leftOut.push(source);
  }
  const answered = boxes.filter((box) => parts.get(box).length);
  if (answered.length) parts.get(answered.at(-1)).push(...helpers.splice(0));
  return {
    answers: Object.fromEntries(answered.map((box) => [box.question, parts.get(box).join("\n\n\n")])),
    student: Object.fromEntries(Object.entries(WHO).map(([key, variable]) => [key, typed(variable, cells)])),
    leftOut: [...leftOut, ...helpers],
  };
};
