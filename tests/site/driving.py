"""Working the site as a reader does."""

import json
import os
import re

import pytest
from playwright.sync_api import expect

MARKUP = "<img src=x onerror=alert(1)> $x$"


def lacking(what):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(
        f"The site tests need {what}."
    )


def settings_of(page):
    return json.loads(page.locator("#ttv-settings").text_content())


def question(page, name):
    return page.locator(f'[data-question="{name}"]')


def write(page, name, code):
    question(page, name).get_by_role("textbox").fill(code)


def code_in(page, name):
    return "\n".join(question(page, name).locator(".cm-line").all_text_contents())


def press(page, name, button, code=None):
    """What the question says once that button's work is done."""
    if code is not None:
        write(page, name, code)
    question(page, name).get_by_role("button", name=button).click()
    status = question(page, name).get_by_role("status")
    expect(status).not_to_have_text(re.compile("^(Running|Checking)…$"))
    return status.inner_text()


def load_model(page, part):
    box = page.locator(f"[data-live={part}]")
    box.get_by_role("button", name="Load the model").press("Enter")
    expect(box.locator(".ttv-gate")).to_be_hidden()
    return box


def start_worker(page, script, part):
    """The page's own worker, without the page. Returns a function that asks it."""
    page.evaluate(
        """async ([script, part]) => {
            const settings = JSON.parse(document.getElementById("ttv-settings").text);
            const at = (path) => new URL(`../${path}`, location).href;
            const worker = new Worker(at(settings.scripts + script), {type: "module"});
            const plain = (_, value) => (value?.buffer ? [...value] : value);
            window.ask = (request) => new Promise((resolve, reject) => {
                worker.onmessage = ({data}) => {
                    if ("failure" in data) reject(new Error(data.failure));
                    if ("reply" in data) resolve(JSON.stringify(data.reply, plain));
                };
                worker.postMessage(request);
            });
            await ask([{...settings[part], folder: at(settings[part].folder)}]);
        }""",
        [script, part],
    )
    return lambda **request: json.loads(page.evaluate("(r) => ask(r)", request))
