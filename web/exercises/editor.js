// A box for Python, from CodeMirror's parts.
import { defaultKeymap, history, historyKeymap, indentLess, indentMore, isolateHistory } from "@codemirror/commands";
import { pythonLanguage } from "@codemirror/lang-python";
import { bracketMatching, indentOnInput, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { Annotation } from "@codemirror/state";
import { Decoration, EditorView, keymap, lineNumbers } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";

const notTyped = Annotation.define();

// A line that wraps goes on further in than it began, so that Python's indents stay plain.
const hangingIndents = EditorView.decorations.compute(["doc"], ({ doc }) => {
  const hang = (_, n) => {
    const { text, from } = doc.line(n + 1);
    const depth = Math.min(14, text.search(/[^ ]|$/) + 2);
    const style = `padding-left: calc(${depth}ch + 6px); text-indent: -${depth}ch`;
    return Decoration.line({ attributes: { style } }).range(from);
  };
  return Decoration.set(Array.from({ length: doc.lines }, hang));
});

// `keys` maps a key, such as "Shift-Enter", to what it does.
export const makeEditor = ({ source, label, keys, onEdit }) => {
  // Tab passes through the box until the reader works in it. Then it indents, until Escape.
  let isAtWork = false;
  const view = new EditorView({
    doc: source,
    extensions: [
      keymap.of([
        ...Object.entries(keys).map(([key, act]) => ({ key, run: () => (act(), true) })),
        { key: "Tab", run: (view) => isAtWork && indentMore(view), shift: (view) => isAtWork && indentLess(view) },
        ...defaultKeymap,
        ...historyKeymap,
      ]),
      [history(), lineNumbers(), indentOnInput(), bracketMatching(), indentUnit.of("    ")],
      [EditorView.lineWrapping, hangingIndents],
      [pythonLanguage, syntaxHighlighting(classHighlighter)],
      EditorView.contentAttributes.of({ "aria-label": label, "aria-describedby": "ttv-keys" }),
      EditorView.updateListener.of(({ docChanged, transactions, state }) => {
        if (docChanged && !transactions.some((one) => one.annotation(notTyped))) onEdit(state.doc.toString());
      }),
    ],
  });
  view.dom.addEventListener("pointerdown", () => (isAtWork = true));
  view.dom.addEventListener("focusout", () => (isAtWork = false));
  view.dom.addEventListener("keydown", (event) => {
    if (!["Tab", "Shift"].includes(event.key)) isAtWork = event.key !== "Escape";
    event.stopPropagation(); // Sphinx takes "/" for its search
  });

  const show = (insert) => {
    if (insert === view.state.doc.toString()) return;
    const annotations = [notTyped.of(true), isolateHistory.of("full")];
    view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert }, annotations });
  };
  return { dom: view.dom, show };
};
