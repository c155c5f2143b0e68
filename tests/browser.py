"""Headless Chromium, from PATH."""

import contextlib
import json
import operator
import os
import re
import shutil

from selenium import webdriver

from helpers import skip_outside_ci

_QUIET = "disable-gpu disable-quic no-first-run disable-background-networking disable-sync"


@contextlib.contextmanager
def chromium():
    program, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (program and driver):
        skip_outside_ci("chromium and chromedriver are not installed")
    options = webdriver.ChromeOptions()
    options.binary_location = program
    for flag in ["headless", "disable-component-update", *_QUIET.split()]:
        options.add_argument(f"--{flag}")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as window:
        yield window


def set_width(window, width, height=800):
    metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": width < 500}
    window.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)


def set_scheme(window, scheme):
    features = [{"name": "prefers-color-scheme", "value": scheme}]
    window.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})


def contrast(window, element, colour="color"):
    """Against the page's background, as WCAG reckons it."""

    def luminance(text):
        parts = (float(part) / 255 for part in re.findall(r"[\d.]+", text)[:3])
        linear = (p / 12.92 if p <= 0.04045 else ((p + 0.055) / 1.055) ** 2.4 for p in parts)
        return sum(map(operator.mul, (0.2126, 0.7152, 0.0722), linear)) + 0.05

    ground = find(window, "body")[0].value_of_css_property("background-color")
    darker, lighter = sorted(map(luminance, (ground, element.value_of_css_property(colour))))
    return lighter / darker


def box_of(window, element):
    return window.execute_script("return arguments[0].getBoundingClientRect()", element)


def find(window, selector):
    return window.find_elements("css selector", selector)


def texts(window, selector):
    return [element.get_attribute("textContent") for element in find(window, selector)]


def press(window, *keys):
    webdriver.ActionChains(window).send_keys(*keys).perform()


def tap(window, element):
    x, y = window.execute_script(
        "arguments[0].scrollIntoView({block: 'center'});"
        "const box = arguments[0].getBoundingClientRect();"
        "return [box.x + box.width / 2, box.y + box.height / 2]",
        element,
    )
    for kind, points in (("touchStart", [{"x": x, "y": y}]), ("touchEnd", [])):
        window.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})


def assert_self_contained(window):
    """Since the last look: nothing in the console, and no request but for the page itself."""
    assert window.get_log("browser") == []
    events = [json.loads(entry["message"])["message"] for entry in window.get_log("performance")]
    requests = [e["params"] for e in events if e["method"] == "Network.requestWillBeSent"]
    ours = [request for request in requests if request["documentURL"].startswith("file:")]
    assert ours
    assert all(r["type"] == "Document" or r["request"]["url"].startswith("data:") for r in ours)
