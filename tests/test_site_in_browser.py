"""The site in headless Chromium, served under a sub-path."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect, sync_playwright

HOSTILE = (
    "Trojan </title><script>window.owned=1</script><img src=//elsewhere.invalid/a onerror=window.owned=1> "
    "[a](javascript:window.owned=1) ![b](http://elsewhere.invalid/b.png){: onload=window.owned=1} {{ 7*7 }}\n"
    '--8<-- "mkdocs.yml"\n'
    r"$\href{javascript:window.owned=1}{x} \text{<img src=x onerror=window.owned=1>}$"
)


@pytest.fixture
def site(tower, program, tmp_path):
    chromium = program("chromium")
    tower.chunk(
        "idea_m",
        r"Octonions obey $x^2 < \frac{1}{2}$ and \(y\) and \[z\], for $5 and $10.",
        rating="⚡",
        tags="algebra",
    )
    tower.chunk(
        "idea_h", HOSTILE, rating="⚡", depends_on="idea_c", tags="['<img src=x onerror=window.owned=1>']"
    )
    tower.write("knowledge/fano.yaml", "name: <script>window.owned=1</script>\n")
    tower.fano("site", "build", "--out", tmp_path / "www" / "sub" / "path")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "www")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server, sync_playwright() as playwright:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        base = f"http://127.0.0.1:{server.server_port}/sub/path/"
        browser = playwright.chromium.launch(
            executable_path=chromium, args=["--disable-background-networking"]
        )
        page, faults = browser.new_page(base_url=base), []
        page.route(
            lambda url: not url.startswith(base),
            lambda route: (faults.append(route.request.url), route.abort()),
        )
        page.on("pageerror", faults.append)
        page.on("response", lambda response: response.status >= 400 and faults.append(response.url))
        yield page
        browser.close()
        server.shutdown()
    assert faults == []


def test_search_leads_to_a_claim_with_typeset_mathematics(site):
    site.goto("")
    site.locator(".md-search__input").press_sequentially("octonions", delay=20)
    site.locator(".md-search-result__link").first.click()
    expect(site.locator("h1 math")).to_have_count(3)
    expect(site.locator("h1.claim")).to_contain_text("for $5 and $10.")
    numerator, denominator = (part.bounding_box() for part in site.locator("h1 mfrac mn").all())
    assert numerator["y"] < denominator["y"]


def test_hostile_text_stays_text_everywhere(site):
    for address in ("", "tags/", "graph/?claim=idea_h", "c/idea_c/", "c/idea_h/"):
        site.goto(address, wait_until="networkidle")
        assert site.evaluate("window.owned") is None
        expect(site.locator(".fano :is(img, script, [href^=javascript], [onload])")).to_have_count(0)
    expect(site.locator("h1.claim")).to_contain_text('{{ 7*7 }} --8<-- "mkdocs.yml"')
    site.locator(".md-search__input").press_sequentially("trojan", delay=20)
    expect(site.locator(".md-search-result__link").first).to_contain_text("<script>")
    assert site.evaluate("window.owned") is None


def test_the_graph_filters_highlights_and_opens_by_keyboard(site):
    site.goto("graph/")
    panel, canvas = site.locator("#graph aside"), site.locator("canvas")
    expect(panel).to_contain_text("Claims (5)")
    site.get_by_label("Topic").select_option("algebra")
    expect(panel).to_contain_text("Matches (1)")
    site.get_by_label("Topic").select_option("")
    site.get_by_label("Find claims").fill("idea_b")
    site.keyboard.press("Enter")
    expect(panel).to_contain_text("Rests on (1)")
    expect(panel).to_contain_text("Supports (2)")
    pictures = [canvas.screenshot()]
    for key in ("+", "ArrowLeft"):
        canvas.press(key)
        pictures.append(canvas.screenshot())
    assert len(set(pictures)) == 3
    site.get_by_role("link", name="Open this claim").press("Enter")
    expect(site.locator("#neighbourhood rect")).to_have_count(3)


def test_a_click_selects_a_node_and_a_second_opens_it(site):
    site.goto("graph/?tag=algebra")
    expect(site.locator("#graph aside")).to_contain_text("Matches (1)")
    site.locator("canvas").click()
    expect(site.locator("#graph aside")).to_contain_text("Rests on (0)")
    site.locator("canvas").click()
    site.wait_for_url("**/c/idea_m/")


def test_every_page_fits_a_phone(site):
    site.set_viewport_size({"width": 360, "height": 700})
    for address in ("", "graph/", "tags/", "tags/algebra/", "attention/", "c/idea_h/"):
        site.goto(address)
        assert site.evaluate("document.documentElement.scrollWidth") <= 360
