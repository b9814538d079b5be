// The tokenizer playground.
const visible = (token) =>
  token.replace(/[\p{C}\p{Z}]/gu, (c) =>
    ({ " ": "␣", "\n": "↵", "\t": "⇥" })[c] ?? `\\u${c.codePointAt(0).toString(16).padStart(4, "0")}`);

start("playground", (root, { text, addresses }, part) => {
  const field = root.querySelector("textarea");
  const loaders = Object.values(addresses).map((address) =>
    lazily(address, (table) => (table.packed ? byteBpe : wordPiece)(table)));
  const load = () => Promise.all(loaders.map((loader) => loader()));
  const box = ([token, id]) => element("span", "", element("code", "", visible(token)), element("small", "", id));
  let encoders;

  const draw = async () => {
    if (!encoders) part("status").textContent = "Loading the four tables…";
    encoders = await load().catch(() => null);
    if (!encoders) return (part("status").textContent = LOAD_FAILED);
    Object.keys(addresses).forEach((label, n) => {
      const found = encoders[n](field.value);
      part(label).querySelector("span").textContent = counted(found.length, "token");
      showEnds(part(label).querySelector(".ttv-tokens"), found, box);
    });
    describe();
  };
  const describe = () => {
    const bytes = new TextEncoder().encode(field.value).length;
    part("status").textContent = `${counted([...field.value].length, "character")}, ${counted(bytes, "byte")}. Each token has its id below it.`;
  };

  field.value = text;
  field.addEventListener("focus", () => load().catch(() => {}));
  field.addEventListener("input", draw);
  describe();
});
