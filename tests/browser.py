import shutil
from contextlib import contextmanager

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import Error, sync_playwright

from tests.programs import skip_unless_in_ci

REPORT_VIOLATIONS = """document.addEventListener("securitypolicyviolation", (event) =>
    reportFault(`${event.documentURI}: ${event.effectiveDirective} blocked ${event.blockedURI}`))"""


def system_chromium():
    return next(
        filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
    )


@contextmanager
def watched_page(origin, expected=None):
    """A page that fails the test on a script error, a breach of policy or a foreign request.

    A fault that holds the `expected` text is passed over.
    """
    with sync_playwright() as playwright:
        try:
            browser = playwright.chromium.launch(
                executable_path=system_chromium(), args=["--enable-unsafe-swiftshader"]
            )
        except Error as error:
            skip_unless_in_ci(f"Chromium does not start: {error.message.splitlines()[0]}")
        page, faults = browser.new_page(viewport={"width": 1280, "height": 800}), []
        page.expose_function("reportFault", lambda fault: faults.append(fault))
        page.add_init_script(REPORT_VIOLATIONS)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on(
            "request",
            lambda sent: sent.url.startswith((origin, "blob:", "data:")) or faults.append(sent.url),
        )
        yield page
        faults = [each for each in faults if not (expected and expected in each)]
        assert not faults, faults


def log_in(page, url, username, password):
    page.goto(url)
    page.fill("[name=username]", username)
    page.fill("[name=password]", password)
    page.click("[type=submit]")


def assert_accessible(page):
    page.wait_for_load_state()
    found = Axe().run(page).response["violations"]
    serious = [each for each in found if each["impact"] in ("serious", "critical")]
    assert [(each["id"], each["nodes"][0]["html"]) for each in serious] == [], page.url
