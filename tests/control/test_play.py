import http.client
import signal
import subprocess
import sys
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from espressogym.control.observe import hierarchy
from espressogym.device.adb import connect
from espressogym.spec.case import Case
from tests.browser import chromium_page

pytestmark = pytest.mark.android
GOAL = 'Add <img src=x onerror="document.title=1"> & "Coffee".'


@pytest.fixture(scope="module")
def url(sample_case, serial, tmp_path_factory):
    path = tmp_path_factory.mktemp("play") / "case.json"
    Case.read(sample_case("addsItem")).model_copy(update={"goal": GOAL}).write(path)
    command = [sys.executable, "-m", "espressogym", "play", path, "--serial", serial]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as play:
        yield play.stdout.readline().strip()
        play.send_signal(signal.SIGTERM)
    assert play.returncode == 0


@pytest.fixture
def page(url):
    with chromium_page() as page:
        page.goto(url)
        yield page


def test_a_person_solves_a_case_by_mouse_and_keyboard(page, serial):
    device, terminal = connect(serial), page.locator("#checkpoints li").last
    steps = page.locator("#history li")

    def click(name):
        (element,) = [e for e in hierarchy(device).elements if e.resource_id.endswith(f"/{name}")]
        scale = page.locator("#screen").bounding_box()["width"] / device.window_size().width
        taken = steps.count()
        x, y = (scale * value for value in element.centre)
        page.locator("#screen").click(position={"x": x, "y": y})
        expect(steps).to_have_count(taken + 1)

    expect(page.locator("#goal")).to_have_text(GOAL)
    expect(page.locator("#screen")).to_have_js_property("naturalWidth", device.window_size().width)
    expect(terminal).to_have_attribute("data-state", "FAILED")
    click("add_item")
    page.keyboard.press("Escape")
    expect(steps.first).to_have_text("press Back")
    click("add_item")
    click("name")
    page.keyboard.type("Coffeé")
    page.keyboard.press("Backspace")
    expect(steps.first).to_have_text("press key 67")
    page.keyboard.type("e")
    expect(steps.first).to_have_text('type "e"')
    click("save")
    expect(terminal).to_have_attribute("data-state", "PASSED")
    page.get_by_role("button", name="Finish episode").click()
    expect(page.locator("#notice-title")).to_have_text("Solved")

    page.get_by_role("button", name="Start again").click()
    expect(terminal).to_have_attribute("data-state", "FAILED")
    page.locator("#screen").hover()
    page.mouse.wheel(0, 100)
    expect(steps.first).to_contain_text("swipe")
    page.get_by_role("button", name="Home").click()
    expect(terminal).to_have_attribute("data-state", "NOT_OBSERVABLE")
    device.run("am force-stop com.example.shopping")
    page.get_by_role("button", name="Wait").click()
    expect(page.locator("#notice-title")).to_contain_text("Fault")


def test_only_the_pages_own_requests_are_served(url):
    address = urlsplit(url)

    def status(method, path, body=None, **headers):
        connection = http.client.HTTPConnection(address.netloc)
        connection.request(method, path, body, headers)
        return connection.getresponse().status

    assert address.hostname == "127.0.0.1"
    assert status("GET", f"{address.path}state") == 200
    assert status("GET", "/state") == 403
    assert status("GET", f"{address.path}state", Host="rebound.example") == 403
    assert status("POST", f"{address.path}restart", Origin="http://other.example") == 403
    assert status("GET", f"{address.path}../game.py") == 404
    assert status("POST", f"{address.path}act", '{"kind": "shell"}') == 400
    assert status("POST", f"{address.path}act", **{"Content-Length": "99999999"}) == 413


def test_a_taken_port_is_named(url, cli, sample_case):
    finished = cli("play", sample_case("addsItem"), "--port", urlsplit(url).port)
    assert finished.returncode == 1
    assert "Choose another with --port" in finished.stderr
