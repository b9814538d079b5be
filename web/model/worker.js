// MiniLM: chapter 3's tokenizer, chapter 9's transformer, and chapter 13's pooling.
import { InferenceSession, Tensor, env } from "onnxruntime-web/wasm";
import { toUnit } from "../../course_utils/display/static/widget.js";
import { wordPiece } from "../../course_utils/display/static/wordpiece.js";
import { readJson, serve } from "../common/serve.js";
import { meanOf, rowsOf } from "./numbers.js";

serve(async (files) => {
  Object.assign(env.wasm, { wasmBinary: files["runtime.wasm"], numThreads: 1 });
  const session = await InferenceSession.create(files["model.onnx"]);
  const vocabulary = readJson(files["vocabulary.json"]);
  const ordinary = wordPiece(vocabulary);
  const named = (token) => [token, vocabulary.tokens.indexOf(token)];
  const tokenize = (text) =>
    text.split(/(\[[A-Z]+\])/).flatMap((part) => (vocabulary.special.includes(part) ? [named(part)] : ordinary(part)));

  // The text comes in `parts`, and the reply says how many tokens each part has.
  // Of a text that is too long, the start is read, and `cut` counts the tokens left.
  return async ({ parts, most = vocabulary.most, wanted = [] }) => {
    const found = parts.map(tokenize);
    const framed = [named("[CLS]"), ...found.flat().slice(0, most - 2), named("[SEP]")];
    const [tokens, ids] = [framed.map(([token]) => token), framed.map(([, id]) => id)];
    const inputs = { ids: new Tensor("int64", BigInt64Array.from(ids, BigInt)) };
    const outputs = await session.run(inputs, [...new Set(["states", ...wanted])]);
    const reply = { tokens, ids, counts: found.map(({ length }) => length), cut: found.flat().length + 2 - ids.length };
    for (const name of wanted) reply[name] = rowsOf(outputs[name].data, outputs[name].dims);
    reply.vector = toUnit(meanOf(rowsOf(outputs.states.data, outputs.states.dims).at(-1)));
    return reply;
  };
});
