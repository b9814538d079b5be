// A little linear algebra.
import { dot } from "../../course_utils/display/static/widget.js";

// A flat array as nested ones, which share its memory.
export const rowsOf = (data, [count, ...rest]) => {
  const size = data.length / count;
  return rest.length ? Array.from({ length: count }, (_, n) => rowsOf(data.subarray(n * size, (n + 1) * size), rest)) : data;
};

export const meanOf = (rows) => rows[0].map((_, i) => rows.reduce((sum, row) => sum + row[i], 0) / rows.length);

// Each vector's place along the two directions in which they differ most: chapter 7's PCA.
// Repeated multiplying by the table of dot products turns any start into the first direction.
const flatten = (vectors) => {
  const mean = meanOf(vectors);
  const centred = vectors.map((vector) => vector.map((value, i) => value - mean[i]));
  let table = centred.map((a) => centred.map((b) => dot(a, b)));
  const axis = () => {
    let [along, variance] = [table.map((_, n) => Math.sin(n + 1)), 0];
    for (let step = 0; step < 500; step++) {
      along = table.map((row) => dot(row, along));
      variance = Math.hypot(...along);
      along = along.map((value) => value / (variance || 1));
    }
    const places = along.map((value) => value * Math.sqrt(variance));
    table = table.map((row, i) => row.map((value, j) => value - places[i] * places[j]));
    return places;
  };
  const [xs, ys] = [axis(), axis()];
  return xs.map((x, n) => [x, ys[n]]);
};

// The points turned, and mirrored if that helps, to lie as near as can be to the `others`.
const turned = (points, others) => {
  const fit = (some) => {
    const sum = (term) => some.reduce((total, point, n) => total + term(point, others[n]), 0);
    const [cos, sin] = [sum(([x, y], [a, b]) => x * a + y * b), sum(([x, y], [a, b]) => x * b - y * a)];
    const angle = Math.atan2(sin, cos);
    const [c, s] = [Math.cos(angle), Math.sin(angle)];
    return { quality: Math.hypot(cos, sin), points: some.map(([x, y]) => [c * x - s * y, s * x + c * y]) };
  };
  const [plain, mirrored] = [fit(points), fit(points.map(([x, y]) => [x, -y]))];
  return (plain.quality >= mirrored.quality ? plain : mirrored).points;
};

// A map for each layer, each turned to lie like the one above, so that no point jumps.
export const mapsOf = (layers) =>
  layers.map(flatten).reduceRight((above, map) => [above.length ? turned(map, above[0]) : map, ...above], []);
