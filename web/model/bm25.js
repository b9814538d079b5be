// Chapter 13's `terms` and `bm25_score`.
export const terms = (text) => text.toLowerCase().match(/[\p{Alphabetic}\p{M}\p{Nd}\p{Pc}\p{Join_Control}]+/gu) ?? [];

// Returns a function from a query to every passage's score.
export const bm25 = (texts, k1 = 1.5, b = 0.75) => {
  const passages = texts.map(terms);
  const averageLength = passages.flat().length / passages.length;
  return (query) => {
    const scores = passages.map(() => 0);
    for (const word of terms(query)) {
      const counts = passages.map((passage) => passage.filter((other) => other === word).length);
      const n = counts.filter(Boolean).length;
      const idf = Math.log(1 + (passages.length - n + 0.5) / (n + 0.5));
      counts.forEach((f, i) => (scores[i] += (idf * f) / (f + k1 * (1 - b + (b * passages[i].length) / averageLength))));
    }
    return scores;
  };
};
