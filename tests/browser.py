"""Headless Chromium and Firefox, from PATH. Each class holds what WebDriver leaves to a browser."""

import json
import operator
import os
import re
import shutil

from selenium import webdriver
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.actions.pointer_input import PointerInput
from selenium.webdriver.support.color import Color

from helpers import skip_outside_ci, wait_until

_FAULTS = ("javascript", "security", "rendering")
_HOSTS = "MAP contests.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
_QUIET = "disable-gpu disable-quic no-first-run disable-background-networking disable-sync"


def _installed(*names):
    return next(filter(None, map(shutil.which, names)), None) or skip_outside_ci(
        f"{names[0]} is not installed"
    )


class Chromium(webdriver.Chrome):
    def __init__(self):
        options = webdriver.ChromeOptions()
        options.binary_location = _installed("chromium")
        for flag in ["headless", "disable-component-update", *_QUIET.split()]:
            options.add_argument(f"--{flag}")
        options.add_argument(f"--host-resolver-rules={_HOSTS}")
        if os.geteuid() == 0:
            options.add_argument("--no-sandbox")
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
        super().__init__(options, webdriver.ChromeService(_installed("chromedriver")))

    def set_screen(self, width, height=800):
        metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": width < 500}
        self.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)

    def set_colours(self, scheme, forced="none"):
        media = {"prefers-color-scheme": scheme, "forced-colors": forced}
        features = [{"name": name, "value": value} for name, value in media.items()]
        self.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})

    def set_touch(self, on):
        self.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": on})

    def forget_history(self):
        self.execute_cdp_cmd("Page.resetNavigationHistory", {})

    def troubles(self):
        """Since the last look: errors in the console, and what a file asked for."""
        events = [json.loads(line["message"])["message"] for line in self.get_log("performance")]
        requests = [e["params"] for e in events if e["method"] == "Network.requestWillBeSent"]
        ours = (r for r in requests if r["documentURL"].startswith("file:"))
        asked = (r["request"]["url"] for r in ours if r["type"] != "Document")
        return [
            *(line["message"] for line in self.get_log("browser") if line["source"] in _FAULTS),
            *(url for url in asked if not url.startswith("data:")),
        ]


class Firefox(webdriver.Firefox):
    def __init__(self):
        options = webdriver.FirefoxOptions()
        options.binary_location = _installed("firefox-esr", "firefox")
        options.add_argument("--headless")
        options.set_preference("network.dns.disabled", True)
        options.set_preference("network.dns.localDomains", "contests.test")
        options.set_preference("ui.useOverlayScrollbars", 1)  # as on a phone
        driver = _installed("geckodriver")
        super().__init__(
            options, webdriver.FirefoxService(driver, service_args=["--allow-system-access"])
        )

    def set_screen(self, width, height=800):
        size = f"width: {width}px; height: {height}px"
        self._as_browser("gBrowser.selectedBrowser.style.cssText = arguments[0]", size)
        wait_until(lambda: self.execute_script("return innerWidth") == width)

    def set_colours(self, scheme, forced="none"):
        preferences = {
            "layout.css.prefers-color-scheme.content-override": ["dark", "light"].index(scheme),
            "browser.display.document_color_use": {"none": 1, "active": 2}[forced],
        }
        self._as_browser(
            "for (const its of Object.entries(arguments[0])) Services.prefs.setIntPref(...its)",
            preferences,
        )

    def set_touch(self, on):
        script = "Services.prefs.setIntPref('ui.primaryPointerCapabilities', arguments[0])"
        self._as_browser(script, 1 if on else 6)  # coarse, or fine and able to hover

    def forget_history(self):
        self._as_browser("Services.obs.notifyObservers(null, 'browser:purge-session-history')")

    def troubles(self):
        """Since the last look: a page's errors, among them all that its policy refused."""
        return self._as_browser("""
            const all = Services.console.getMessageArray();
            Services.console.reset();
            return all.filter((its) => /^(file|http):/.test(its.sourceName) && !its.flags)
                .map(String)""")

    def _as_browser(self, script, *arguments):
        with self.context(self.CONTEXT_CHROME):
            return self.execute_script(script, *arguments)


def contrast(window, element, colour="color"):
    """Against the page's background, as WCAG reckons it."""

    def luminance(text):
        parts = (float(part) / 255 for part in re.findall(r"[\d.]+", text)[:3])
        linear = (p / 12.92 if p <= 0.04045 else ((p + 0.055) / 1.055) ** 2.4 for p in parts)
        return sum(map(operator.mul, (0.2126, 0.7152, 0.0722), linear)) + 0.05

    ground = find(window, "body")[0].value_of_css_property("background-color")
    darker, lighter = sorted(map(luminance, (ground, element.value_of_css_property(colour))))
    return lighter / darker


def in_page(window, body):
    """Call a function that sees the page's own names, which Firefox hides from WebDriver."""
    return window.execute_script(
        """const script = document.createElement("script");
        script.text = `document.currentScript.result = (() => { ${arguments[0]} })()`;
        return document.body.appendChild(script).result""",
        body,
    )


def colour_of(element, name):
    return Color.from_string(element.value_of_css_property(name)).hex


def box_of(window, element):
    return window.execute_script("return arguments[0].getBoundingClientRect()", element)


def find(window, selector):
    return window.find_elements("css selector", selector)


def texts(window, selector):
    return [element.get_attribute("textContent") for element in find(window, selector)]


def text_of(window, selector):
    """In one step, since a live page may renew itself at any time."""
    script = "return document.querySelector(arguments[0])?.innerText"
    return window.execute_script(script, selector) or ""


def sign_in(window, token):
    find(window, "[name=token]")[0].send_keys(token, webdriver.Keys.ENTER)
    wait_until(lambda: "Your submissions" in text_of(window, "#own"))
    wait_until(lambda: window.execute_script("return document.readyState") == "complete")


def upload(window, path):
    find(window, "#upload [type=file]")[0].send_keys(str(path))
    find(window, "#upload button")[0].click()


def press(window, *keys):
    webdriver.ActionChains(window).send_keys(*keys).perform()


def in_view(window, element):
    window.execute_script("arguments[0].scrollIntoView({block: 'nearest'})", element)
    return element


def point_at(window, element):
    webdriver.ActionChains(window, duration=0).move_to_element(in_view(window, element)).perform()


def double_click(window, element):
    webdriver.ActionChains(window, duration=0).double_click(in_view(window, element)).perform()


def tap(window, element):
    box = box_of(window, in_view(window, element))
    tap_at(window, box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)


def tap_at(window, x, y):
    actions = ActionBuilder(window, mouse=PointerInput("touch", "finger"), duration=0)
    actions.pointer_action.move_to_location(x, y).pointer_down().pointer_up()
    actions.perform()
