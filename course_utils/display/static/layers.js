// The layer slider. One scale serves all the layers, so that distances can be compared.
const [ACROSS, UP, APART] = [152, 84, 26]; // the map's half-sizes, and the room for a number

// Places for the numbers, each as near to its point as it can be without covering another.
const spread = (points) => {
  const placed = [];
  const isFree = ([x, y]) =>
    Math.abs(x) <= ACROSS + 6 && Math.abs(y) <= UP + 4 &&
    placed.every(([a, b]) => Math.hypot(a - x, b - y) >= APART) &&
    points.every(([a, b]) => Math.hypot(a - x, b - y) >= 15);
  for (const [x, y] of points) {
    const onSpiral = (step) => [x + (15 + step / 8) * Math.cos(step), y + (15 + step / 8) * Math.sin(step)];
    let step = 0;
    while (step < 3000 && !isFree(onSpiral(step))) step++;
    placed.push(onSpiral(step));
  }
  return placed;
};

start("layers", (root, words, part) => {
  let marks = [];
  const chosen = () => words[part("word").selectedIndex];

  const choose = () => {
    const { uses, places } = chosen();
    const senses = [...new Set(uses.map(([sense]) => sense))];
    const kind = (sense) => senses.indexOf(sense) % 2;
    marks = uses.map(([sense, use], n) => {
      const [look, [before, word, after]] = [`ttv-sense-${kind(sense)}`, use.split("*")];
      const badge = shape("g", { class: look }, shape("title", {}, `${sense}: ${before}${word}${after}`),
        shape("rect", { x: -9, y: -9, width: 18, height: 18, rx: kind(sense) ? 2 : 9 }), shape("text", { y: 4 }, n + 1));
      const row = element("div", "", element("span", look, n + 1), before, element("u", "", word), after);
      const mark = { sense, badge, row, point: shape("circle", { class: look, r: 3.5 }), line: shape("line", {}) };
      for (const [event, on] of [["pointerenter", true], ["pointerleave", false]]) {
        const light = () => [badge, row].forEach((one) => one.classList.toggle("ttv-lit", on));
        for (const one of [badge, row]) one.addEventListener(event, light);
      }
      return mark;
    });
    part("map").replaceChildren(...["line", "point", "badge"].flatMap((name) => marks.map((mark) => mark[name])));
    part("uses").replaceChildren(...senses.flatMap((sense) =>
      [element("b", "", sense), ...marks.filter((mark) => mark.sense === sense).map(({ row }) => row)]));
    part("layer").max = places.length - 1;
  };

  const draw = () => {
    const { uses, places, cosines } = chosen();
    const layer = part("layer").valueAsNumber;
    const reach = (axis) => Math.max(1e-3, ...places.flat().map((place) => Math.abs(place[axis])));
    const scale = Math.min(ACROSS / reach(0), UP / reach(1));
    const points = places[layer].map(([x, y]) => [scale * x, scale * y]);
    spread(points).forEach(([x2, y2], n) => {
      const [[x1, y1], { badge, point, line }] = [points[n], marks[n]];
      point.style.transform = `translate(${x1}px, ${y1}px)`;
      badge.style.transform = `translate(${x2}px, ${y2}px)`;
      for (const [name, value] of Object.entries({ x1, y1, x2, y2 })) line.setAttribute(name, value);
    });
    const mean = (same) => {
      const some = cosines[layer].flatMap((row, i) => row.filter((_, j) => i !== j && (uses[i][0] === uses[j][0]) === same));
      return element("b", "", some.length ? (some.reduce((a, b) => a + b) / some.length).toFixed(2) : "–");
    };
    part("shown").value = `${layer} of ${places.length - 1}`;
    part("story").replaceChildren("Mean cosine: ", mean(true), " within a sense, and ", mean(false), " between senses.");
  };

  const show = (place) => {
    part("word").replaceChildren(...words.map(({ word }) => element("option", "", word)));
    part("word").selectedIndex = place;
    choose();
    draw();
  };

  // The site adds the reader's own sentences, from a model that runs in the page.
  const ours = words.length;
  root.addEventListener("ttv-uses", ({ detail }) => {
    words[ours] = detail;
    show(ours);
  });
  part("word").addEventListener("input", choose);
  for (const name of ["word", "layer"]) part(name).addEventListener("input", draw);
  show(0);
});
