// BERT's tokenizer, as in chapter 3. It gives a list of [token, id].
const wordPiece = ({ tokens, chinese, longest }) => {
  const ids = new Map(tokens.map((token, id) => [token, id]));
  const isChinese = (c) => chinese.some(([first, last]) => first <= c.codePointAt(0) && c.codePointAt(0) <= last);
  const words = (text) =>
    text
      .replace(/[\t\n\r\p{Z}]/gu, " ")
      .replace(/[\p{Cc}\p{Cf}\p{Co}\p{Cs}\ufffd]/gu, "")
      .replace(/[^]/gu, (c) => (isChinese(c) ? ` ${c} ` : c))
      .normalize("NFD")
      .replace(/\p{Mn}/gu, "")
      .replace(/[^]/gu, (c) => c.toLowerCase())
      .replace(/[!-/:-@[-`{-~\p{P}]/gu, (c) => ` ${c} `)
      .split(" ");
  const longestMatch = (word) => {
    const letters = [...word];
    const found = [];
    if (letters.length > longest) return ["[UNK]"];
    for (let from = 0, to = letters.length; from < letters.length; to--) {
      if (to === from) return ["[UNK]"];
      const token = (from ? "##" : "") + letters.slice(from, to).join("");
      if (ids.has(token)) {
        found.push(token);
        [from, to] = [to, letters.length + 1];
      }
    }
    return found;
  };
  return (text) => words(text).flatMap(longestMatch).map((token) => [token, ids.get(token)]);
};
