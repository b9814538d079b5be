"""The Python and the model in the page, beside the same work in this Python.

It drives the built site in Chromium, over loopback, so downloads take no time.
"""

import statistics
from functools import partial
from pathlib import Path

from playwright.sync_api import Locator, Page, sync_playwright

from benchmarks.harness import print_header, print_machine, print_row, timed
from course_utils.data import load_corpus
from course_utils.grading import check_answer
from course_utils.grading.definitions import gather, run_source
from course_utils.questions import EXERCISES
from course_utils.retrieval import SentenceEncoder
from course_utils.tokenization import load_tokenizer
from tools.live.exercises import needs_torch
from tools.serving import find_chromium, serving
from tools.stand_ins import solved

SITE = Path(__file__).parents[1] / "_build/html"
# Seconds from an action until `part` has a settled new text, and that is painted.
WAIT = """async (target, [value, part]) => {
    const box = document.querySelector(part);
    const changed = new Promise((resolve) => new MutationObserver(
        () => box.textContent.endsWith("…") || resolve()
    ).observe(box, {childList: true, subtree: true}));
    const start = performance.now();
    const typing = new Event("input", {bubbles: true});
    if (value === null) target.click();
    else Object.assign(target, {value}).dispatchEvent(typing);
    await changed;
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    return (performance.now() - start) / 1000;
}"""

Times = list[tuple[float, float]]  # the page's seconds, and Python's


def seconds(target: Locator, part: str, typed: str | None = None) -> float:
    return float(target.evaluate(WAIT, [typed, part]))


def report(label: str, times: Times) -> None:
    page, python = zip(*times, strict=True)
    figures = [statistics.median(page), max(page), statistics.median(python)]
    ratio = statistics.median(ours / theirs for ours, theirs in times)
    print_row(label, *(f"{figure:.3f}" for figure in figures), f"{ratio:.1f}")


def checks(page: Page) -> float:
    """Returns the seconds that Python takes to start."""
    times: Times = []
    starts = []
    for name in (name for name in EXERCISES if not needs_torch(name)):
        page.goto(f"exercises/{name}.html")
        first = page.get_by_role("button", name="Run").first
        starts.append(seconds(first, "[data-question] [role=status]"))
        known = solved(name)
        for question in EXERCISES[name].questions:
            box = page.locator(place := f"[data-question={question.id}]")
            box.get_by_role("textbox").fill(source := gather(known, [question.id]))
            button = box.get_by_role("button", name="Check")
            ours = seconds(button, f"{place} [role=status]")
            assert "Correct" in box.inner_text(), box.inner_text()
            answer = run_source(source, question.id, "learner")
            times.append((ours, timed(partial(check_answer, question, answer))[0]))
    report(f"Check a right answer ({len(times)} questions)", times)
    return statistics.median(starts)


def typing(page: Page) -> None:
    prose = " ".join(load_corpus("wikipedia")[:200]).replace("\n", " ")
    page.goto("chapters/index.html")
    page.get_by_role("button", name="Load the model").click()
    page.wait_for_selector("[data-ready]")
    field, encoder = page.get_by_label("First sentence"), SentenceEncoder()
    other, times = page.get_by_label("Second sentence").input_value(), []
    for text in (prose[:length] for length in range(40, 60)):
        ours = seconds(field, ".ttv-lane", text)
        times.append((ours, timed(partial(encoder.encode, [text, other]))[0]))
    report("A key on the front page (two sentences)", times[1:])

    page.goto("chapters/04_what_tokens_cost.html")
    field = page.get_by_label("Type anything")
    field.scroll_into_view_if_needed()
    names = ["gpt2", "cl100k_base", "o200k_base", "bert-base-uncased"]
    encoders = [load_tokenizer(name).encode for name in names]
    for size in (1_990, 50_000):
        times = []
        for text in (prose[: size + more] for more in range(11)):
            ours = seconds(field, ".ttv-playground [data-part=BERT]", text)
            times.append((ours, sum(timed(partial(e, text))[0] for e in encoders)))
        report(f"A key in the playground, after {size:,} characters", times[1:])


def main() -> None:
    print_machine("numpy", "torch", "playwright")
    print_header("Work", "Page (s)", "Its slowest (s)", "Python (s)", "Ratio")
    with serving(SITE) as site, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium())
        page = browser.new_page(base_url=f"{site}/")
        start = checks(page)
        typing(page)
    print(f"\nPython starts in the page in {start:.1f} s.")
    for part in sorted((SITE / "live").iterdir()):
        size = sum(path.stat().st_size for path in part.rglob("*") if path.is_file())
        print(f"{part.name.partition('-')[0]}: {size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
