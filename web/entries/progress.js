// The front page's account of how far the reader has come.
import { address, element, link, make, place, settings } from "../common/page.js";
import "../exercises/progress.css";
import { isKeeping, standing, watch } from "../exercises/store.js";

watch(() => {
  const all = settings.exercises.map((one) => ({ ...one, standings: one.questions.map((id) => standing(one.name, id)) }));
  const right = (standings) => standings.filter((status) => status === "correct").length;
  const tile = ({ name, title, standings }) => {
    const marks = make("span", { "aria-hidden": "true" }, ...standings.map((status) => make("i", { "data-look": status })));
    const made = link(element("span", "", title), `exercises/${name}.html`);
    made.append(marks, element("small", "", `${right(standings)} of ${standings.length}`));
    return element("li", "", made);
  };
  const every = all.flatMap(({ standings }) => standings);
  const where = isKeeping() ? "in this browser" : "in this browser, which is set not to keep your answers";
  place("progress").replaceChildren(
    element("p", "", element("b", "", "Your progress: "), `${right(every)} of ${every.length} questions answered correctly ${where}.`),
    element("ul", "", ...all.map(tile)),
    element("p", "ttv-aside", "Projects 2 to 4 need PyTorch, so they are done in a notebook and not counted here."),
  );

  const last = all.findLastIndex(({ standings }) => standings.some(Boolean));
  const next = last >= 0 && all.slice(last).find(({ standings }) => right(standings) < standings.length);
  const second = document.querySelector("h1 ~ p > strong + a");
  if (next) Object.assign(second, { href: address(`exercises/${next.name}.html`), textContent: `Go on with ${next.title.split(":")[0]}` });
});
