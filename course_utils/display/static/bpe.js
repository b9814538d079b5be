// Byte-level BPE, as in chapter 2. It gives a list of [token, id].
// Bytes are held as strings of the characters 0 to 255, so that they can be keys.

// A token is known by the place where it starts. A knock-out tournament among the
// places finds the pair of lowest rank, so that a huge piece takes no square of time.
const mergeByRank = (piece, ranks) => {
  if (ranks.has(piece)) return [piece];
  const size = piece.length;
  const next = Array.from(piece, (_, at) => at + 1);
  const before = Array.from(piece, (_, at) => at - 1);
  const games = new Float64Array(2 * size).fill(Infinity);
  const enter = (at, rank = Infinity) => {
    games[size + at] = rank * size + at; // so that the leftmost wins a tie
    for (let game = (size + at) >> 1; game; game >>= 1) {
      games[game] = Math.min(games[2 * game], games[2 * game + 1]);
    }
  };
  const rankAt = (at) => (next[at] < size ? ranks.get(piece.slice(at, next[next[at]])) : undefined);
  for (let at = 0; at < size; at++) enter(at, rankAt(at));
  while (games[1] < Infinity) {
    const at = games[1] % size;
    enter(next[at]);
    next[at] = next[next[at]];
    before[next[at]] = at;
    enter(at, rankAt(at));
    if (at) enter(before[at], rankAt(before[at]));
  }
  const tokens = [];
  for (let at = 0; at < size; at = next[at]) tokens.push(piece.slice(at, next[at]));
  return tokens;
};

const byteBpe = ({ packed, pattern }) => {
  const all = atob(packed);
  const ranks = new Map();
  for (let at = 0; at < all.length; at += all.charCodeAt(at) + 1) {
    ranks.set(all.slice(at + 1, at + 1 + all.charCodeAt(at)), ranks.size);
  }
  const encoder = new TextEncoder();
  const toBytes = (text) =>
    text.replace(/[^\0-\x7f]/gu, (character) => String.fromCharCode(...encoder.encode(character)));
  const whole = /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}|([\x80-\xff])/g;
  const toText = (bytes) =>
    bytes.replace(whole, (some, stray) =>
      stray ? `\\x${stray.charCodeAt(0).toString(16)}` : decodeURIComponent(escape(some)));
  const pieces = new RegExp(pattern, "gu");
  return (text) =>
    (text.match(pieces) ?? [])
      .flatMap((piece) => mergeByRank(toBytes(piece), ranks))
      .map((token) => [toText(token), ranks.get(token)]);
};
