// The merge stepper.
start("stepper", (root, { states, merges, alphabet, end, unknown, word }, part) => {
  const slider = root.querySelector("input[type=range]");
  const field = root.querySelector("input[type=text]");
  const buttons = root.querySelectorAll("button");

  // The places where `pair` would be joined, from left to right without overlap.
  const places = (symbols, pair) => {
    const found = new Set();
    for (let i = 0; pair && i < symbols.length; i++) {
      if (symbols[i] === pair[0] && symbols[i + 1] === pair[1]) found.add(i++);
    }
    return found;
  };

  const mergePair = (symbols, pair) => {
    const at = places(symbols, pair);
    return symbols.flatMap((s, i) => (at.has(i) ? [pair.join("")] : at.has(i - 1) ? [] : [s]));
  };

  const boxes = (symbols, next) => {
    const at = places(symbols, next);
    const box = ([i, symbol]) =>
      element("span", at.has(i) || at.has(i - 1) ? "ttv-next" : "", element("code", "", symbol));
    const row = element("div", "ttv-tokens");
    showEnds(row, [...symbols.entries()], box);
    return row;
  };

  const story = (step) => {
    const { pairs, ties } = states[step];
    const made = `${step} of ${merges.length} merges made, ${alphabet.length + step} tokens.`;
    if (step === merges.length) return `${made} ${pairs.length ? "We stop here." : "No pair is left."}`;
    const why = ties > 1 ? `It is the first met of ${ties} pairs that tie.` : "No other pair is as common.";
    return `${made} Next: ${merges[step].join(" + ")}, with a count of ${pairs[0][1]}. ${why}`;
  };

  const draw = () => {
    const step = Number(slider.value);
    const next = merges[step];
    const line = (suffix) => ([symbols, count]) =>
      element("div", "ttv-line", element("span", "", count + suffix), boxes(symbols, next));
    const split = (text) =>
      merges.slice(0, step).reduce(mergePair, [...[...text].map((c) => (alphabet.includes(c) ? c : unknown)), end]);
    part("story").textContent = story(step);
    part("words").replaceChildren(...states[step].words.map(line("×")));
    part("pairs").replaceChildren(...states[step].pairs.map(line("")));
    const typed = field.value.split(/\s+/).filter(Boolean);
    part("own").replaceChildren(boxes(typed.flatMap(split), next));
    // Not `disabled`, which would take the keyboard's focus away at either end.
    buttons[0].setAttribute("aria-disabled", step === 0);
    buttons[1].setAttribute("aria-disabled", step === merges.length);
  };

  slider.max = merges.length;
  field.value = word;
  root.addEventListener("input", draw);
  for (const button of buttons) {
    button.addEventListener("click", () => {
      slider.value = Number(slider.value) + Number(button.dataset.move);
      draw();
    });
  }
  draw();
});
