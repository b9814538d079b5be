const slides = [...document.querySelectorAll(".slide")];

// The largest zoom at which a slide's body fits its room.
const fitBody = (body) => {
  for (let zoom = 2.2; zoom > 0.5; zoom *= 0.93) {
    body.style.zoom = zoom;
    const [inner, outer] = [body, body.parentElement].map((box) => box.getBoundingClientRect());
    const isCut = [body, ...body.querySelectorAll(".ttv-table, div.math")].some((box) => box.scrollWidth > box.clientWidth + 1);
    if (inner.height <= outer.height && !isCut) break;
  }
};

// A figure that would be too small to read if it were shown whole scrolls instead.
for (const drawing of document.querySelectorAll(".ttv-figure > svg")) {
  const { width, height } = drawing.viewBox.baseVal;
  drawing.parentElement.classList.toggle("tall", height > 1.8 * width);
}

function fit() {
  const scale = Math.min(document.documentElement.clientWidth / 1280, innerHeight / 720);
  document.body.style.setProperty("--scale", scale);
  document.querySelectorAll(".slide:not(.figure) .body").forEach(fitBody);
}

const current = () => slides.findLastIndex((slide) => slide.getBoundingClientRect().top < innerHeight / 2);
const STEPS = { ArrowRight: 1, ArrowDown: 1, PageDown: 1, " ": 1, ArrowLeft: -1, ArrowUp: -1, PageUp: -1 };

addEventListener("keydown", (event) => {
  const isPressing = event.key === " " && event.target.closest("button, summary");
  if (isPressing || event.ctrlKey || event.metaKey || event.altKey || event.target.closest("input, textarea, select")) return;
  if (event.key in STEPS) {
    event.preventDefault();
    const next = slides[current() + STEPS[event.key]];
    next?.scrollIntoView({ block: "center" });
    if (next) history.replaceState(null, "", `#${next.id}`);
  }
  if (event.key.toLowerCase() === "n") document.body.classList.toggle("with-notes");
  if (event.key.toLowerCase() === "f") document.documentElement.requestFullscreen();
});

addEventListener("resize", () => {
  fit();
  document.getElementById(location.hash.slice(1))?.scrollIntoView({ block: "center" });
});
// A widget may grow as it is used, and so does a quiz.
for (const name of ["click", "input", "toggle"]) {
  addEventListener(name, (event) => {
    const body = event.target.closest?.(".slide:not(.figure) .body");
    if (body && event.target.type !== "range") setTimeout(fitBody, 50, body);
  }, true);
}
fit();
