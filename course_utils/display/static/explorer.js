// The word explorer: `nearest` and `analogy` of chapter 7.
const unpack = ({ words, unfit, packed }) => {
  const bytes = atob(packed);
  const width = bytes.length / words.length;
  const table = new Float32Array(bytes.length);
  for (let i = 0; i < bytes.length; i++) table[i] = (bytes.charCodeAt(i) << 24) >> 24;
  const rows = words.map((_, n) => toUnit(table.subarray(n * width, (n + 1) * width)));
  return { words, rows, unfit: new Set(unfit), ids: new Map(words.map((word, n) => [word, n])) };
};

// How many letters must be added, dropped, changed or swapped to make one of the other.
const distance = (a, b) => {
  const table = [Array.from({ length: b.length + 1 }, (_, j) => j)];
  for (let i = 1; i <= a.length; i++) {
    const row = (table[i] = [i]);
    for (let j = 1; j <= b.length; j++) {
      const swapped = a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1] ? table[i - 2][j - 2] + 1 : Infinity;
      row[j] = Math.min(row[j - 1] + 1, table[i - 1][j] + 1, table[i - 1][j - 1] + (a[i - 1] !== b[j - 1]), swapped);
    }
  }
  return table[a.length][b.length];
};

// Why a word has no vector, and the known words to offer in its place.
const advice = (word, { words, ids, unfit }) => {
  const isFit = (other) => ids.has(other) && !unfit.has(ids.get(other));
  const parts = word.match(/[\p{L}\p{N}']+/gu) ?? [];
  if (parts.length > 1) return ["Each vector is for one word, so give one to a box.", [...new Set(parts)].filter(isFit)];
  const near = words
    .filter((other) => Math.abs(other.length - word.length) <= 2 && isFit(other))
    .map((other) => [other, distance(word, other)])
    .filter(([, steps]) => steps <= Math.min(2, word.length / 3))
    .sort((a, b) => a[1] - b[1]); // and the commonest first, as they stood
  const next = near.length ? "" : " Try a commoner English word.";
  return [`The corpus has it fewer than five times.${next}`, near.map(([other]) => other)];
};

// As the corpus has it: in lower case, with a plain apostrophe, and no marks around it.
const asInCorpus = (typed) =>
  typed.toLowerCase().normalize("NFC").replaceAll("’", "'").match(/[\p{L}\p{N}](.*[\p{L}\p{N}\p{M}])?/u)?.[0] ?? typed.trim();

start("explorer", (root, { address, typed, answers, familiar }, part) => {
  const load = lazily(address, unpack);
  const signs = { word: 1, minus: -1, plus: 1 };

  const list = (status, found = []) => {
    const row = ([word, cosine]) => {
      const bar = element("i");
      bar.style.width = `${Math.max(0, 100 * cosine)}%`;
      return element("div", "", element("code", "", word), element("span", "", cosine.toFixed(2)), element("u", "", bar));
    };
    part("status").textContent = status;
    part("answers").replaceChildren(...found.map(row));
  };
  const among = (count) => `By cosine, among the ${count.toLocaleString("en")} commonest words:`;

  const offer = (field, why, others) => {
    const choice = (word) => {
      const button = element("button", "", word);
      button.type = "button";
      button.addEventListener("click", () => {
        field.value = word;
        field.focus();
        draw();
      });
      return button;
    };
    list(`“${field.value.trim()}” has no vector. ${why}${others.length ? " Try:" : ""}`);
    part("answers").append(element("p", "ttv-controls", ...others.slice(0, 4).map(choice)));
  };

  const draw = async () => {
    part("status").textContent = "Loading the vectors…";
    const loaded = await load().catch(() => null);
    if (!loaded) return list(LOAD_FAILED);
    const { words, rows, unfit, ids } = loaded;
    const terms = Object.entries(signs)
      .map(([name, sign]) => [asInCorpus(part(name).value), sign, part(name)])
      .filter(([word]) => word);
    const [unknown, , field] = terms.find(([word]) => !ids.has(word)) ?? [];
    if (unknown) return offer(field, ...advice(unknown, loaded));
    const target = toUnit(rows[0].map((_, i) => terms.reduce((sum, [w, sign]) => sum + sign * rows[ids.get(w)][i], 0)));
    if (!dot(target, target)) return list(terms.length ? "Those words cancel out." : "Type a word.");
    const inputs = new Set(part("inputs").checked ? [] : terms.map(([word]) => word));
    const allowed = part("rare").checked ? words : words.slice(0, familiar);
    const scored = allowed.flatMap((word, n) => (unfit.has(n) || inputs.has(word) ? [] : [[word, dot(rows[n], target)]]));
    list(among(allowed.length), scored.sort((a, b) => b[1] - a[1]).slice(0, answers.length));
  };

  for (const name in signs) part(name).value = typed[name];
  root.addEventListener("focusin", () => load().catch(() => {}));
  root.addEventListener("input", draw);
  list(among(familiar), answers);
});
