// This page's exercise as the reader has it now, and running or checking it.
import { settings } from "../common/page.js";
import { Stopped, ask } from "./python.js";
import { answerKey, read, verdictKey, write } from "./store.js";

export const page = settings.exercise;
export const boxes = page.cells.filter((cell) => cell.question);

export const sourceOf = (cell) => {
  const kept = cell.question && read(answerKey(page.name, cell.question));
  return typeof kept === "string" ? kept : cell.source;
};
export const keep = (cell, source) => write(answerKey(page.name, cell.question), source === cell.source ? null : source);
export const verdictOn = (cell) => read(verdictKey(page.name, cell.question));

const hangs = new Map(); // code that had to be stopped from outside, and why

// `own` is the cell that the reader asked about. Any other that hangs is left out, as the
// grader leaves it out, so that one question cannot hold up the rest.
const send = async (own, request) => {
  const cells = page.cells.filter((cell) => cell.question || cell === own || ["set-up", "start"].includes(cell.role));
  const sent = new Map();
  const isLeftOut = (cell) => cell !== own && hangs.has(sent.get(cell));
  const makeRequest = () => {
    for (const cell of cells) sent.set(cell, sourceOf(cell));
    const [handedOut, leftOut] = [cells.map(({ source }) => source), cells.filter(isLeftOut).map(({ number }) => number)];
    return { ...request, exercise: page.name, own: own.number, handedOut, cells: cells.map((cell) => [cell.number, sent.get(cell)]), leftOut };
  };
  try {
    const reply = await ask(makeRequest);
    for (const cell of cells.filter(isLeftOut)) reply.errors[cell.number] = `It ${hangs.get(sent.get(cell))}.`;
    return { ...reply, sent };
  } catch (error) {
    const cell = error instanceof Stopped && boxes.find(({ number }) => number === error.step);
    if (cell) hangs.set(sent.get(cell), error.message);
    if (!cell || cell === own || error.byReader) throw error;
    return send(own, request);
  }
};

// What went wrong in this cell, and in the others whose names it may need.
const troubles = (cell, { errors, leansOn }) => {
  const others = boxes.filter(({ number }) => errors[number] && leansOn.includes(number));
  return { error: errors[cell.number], elsewhere: others.map((other) => [other.title, errors[other.number]]) };
};

const aboutRegex = (cell, reply) => (/\bregex\b/.test(reply.sent.get(cell)) ? reply.aboutRegex : undefined);

export const run = async (cell) => {
  const reply = await send(cell, {});
  return { printed: reply.printed, ...troubles(cell, reply), aboutRegex: aboutRegex(cell, reply) };
};

export const check = async (cell) => {
  const reply = await send(cell, { question: cell.question });
  const verdict = { ...reply.verdict, ...troubles(cell, reply), aboutRegex: aboutRegex(cell, reply) };
  if (verdict.lacking.length) verdict.status = "cannot run here";
  else if (verdict.error && !verdict.defined) verdict.status = "wrong";
  const on = boxes.filter((box) => box === cell || reply.leansOn.includes(box.number));
  const sources = Object.fromEntries(on.map((box) => [box.question, reply.sent.get(box) === box.source ? null : reply.sent.get(box)]));
  write(verdictKey(page.name, cell.question), { ...verdict, sources });
};
