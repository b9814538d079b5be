"""One exercise and the model, in the system's own Firefox.

Playwright drives only a build of its own, so this speaks WebDriver BiDi itself.
"""

import json
import shutil
import subprocess
import time

import pytest
import websocket

from course_utils.retrieval import SentenceEncoder
from tests.grading.classroom import BPE, answers
from tests.site.driving import lacking

pytestmark = pytest.mark.usefixtures("live")

CONTROL, ENTER = "\ue009", "\ue007"


class Firefox:
    def __init__(self, address):
        self.socket = websocket.create_connection(address, 120, suppress_origin=True)
        self.send("session.new", capabilities={})
        self.tab = self.send("browsingContext.create", type="tab")["context"]

    def send(self, method, **params):
        self.socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        reply = json.loads(self.socket.recv())
        assert reply["type"] == "success", reply
        return reply["result"]

    def open(self, url):
        self.send(
            "browsingContext.navigate", context=self.tab, url=url, wait="complete"
        )

    def on(self, selector, action):
        code = f"document.querySelector({selector!r}).{action}"
        how = {"target": {"context": self.tab}, "awaitPromise": False}
        return self.send("script.evaluate", expression=code, **how)["result"].get(
            "value"
        )

    def keys(self, text, holding=""):
        steps = [("keyDown", key) for key in holding]
        steps += [(kind, key) for key in text for kind in ("keyDown", "keyUp")]
        steps += [("keyUp", key) for key in holding]
        actions = [{"type": kind, "value": key} for kind, key in steps]
        keyboard = {"type": "key", "id": "keys", "actions": actions}
        self.send("input.performActions", context=self.tab, actions=[keyboard])

    def wait_for(self, selector, words):
        for _ in range(900):
            if words in (text := self.on(selector, "textContent")):
                return text
            time.sleep(0.1)
        pytest.fail(f"{selector} says {text!r}, and not {words!r}.")


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        lacking("Firefox")
    profile = tmp_path_factory.mktemp("firefox")
    command = [program, "--headless", "--profile", profile, "--remote-debugging-port=0"]
    with (profile / "log").open("w") as log:
        process = subprocess.Popen(command, stdout=log, stderr=log)
    try:
        for _ in range(900):
            if "ws://" in (said := (profile / "log").read_text()):
                break
            time.sleep(0.1)
        yield Firefox(f"ws://{said.partition('ws://')[2].split()[0]}/session")
    finally:
        process.terminate()
        process.wait()


def test_an_answer_is_typed_checked_and_kept(firefox, site):
    firefox.open(url := f"{site}/exercises/{BPE}.html")
    box, status = "[data-question] [role=textbox]", "[data-question] [role=status]"
    for code, verdict in [("count_pairs = len", "Wrong"), (answers()[0], "Correct")]:
        firefox.on(box, "focus()")
        firefox.keys("a", holding=CONTROL)
        firefox.keys(f"exec({code!r})")  # on one line, which the editor will not indent
        firefox.keys(ENTER, holding=CONTROL)
        firefox.wait_for(status, verdict)
    firefox.open(url)
    firefox.wait_for(".ttv-score", "Total: 1 / 16")


def test_the_model_gives_pythons_similarity(firefox, site):
    firefox.open(f"{site}/chapters/index.html")
    fields = ".ttv-sentence input", ".ttv-sentence + .ttv-sentence input"
    for field, text in zip(
        fields, texts := ["otters swim", "a beaver dives"], strict=True
    ):
        firefox.on(field, "focus()")
        firefox.keys("a", holding=CONTROL)
        firefox.keys(text)
    firefox.on(".ttv-gate button", "click()")
    firefox.wait_for("[data-lane='2']", "beaver")
    first, second = SentenceEncoder().encode(texts)
    shown = float(firefox.on("[data-part=similarity]", "value"))
    assert shown == pytest.approx(first @ second, abs=0.012)
