"""The `browser` plugin, with a real Chromium in bubblewrap."""

import base64
import re
import struct
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

import pytest

from host import Host

PAGES = {
    "/form": """<title>Order</title><h1>Timber</h1><p>Cut to size.</p><form action=/done>
        <label>Wood <input name=wood value=pine></label>
        <label><input type=checkbox name=oiled> Oiled</label>
        <select name=size aria-label=Size><option>Small<option>Large</select>
        <button>Send</button></form>""",
    "/done": "<title>Done</title>Thanks",
    "/links": """<a href=/done target=_blank>Tab</a> <a href=/done>Plain</a>
        <button onclick=this.remove()>Once</button> <button disabled>Off</button>
        <p style=position:relative><button>Under</button>
        <span style="position:absolute;inset:0"></span>""",
    "/dialogs": """<script>alert('Welcome')</script>
        <button onclick="document.title = confirm('Delete it?')">Delete</button>
        <button onclick="document.title = prompt('Name?')">Name</button>""",
    "/long": "".join(f"<p>Line {number} of a long page</p>" for number in range(1500)),
    "/odd": "<p id=p></p><script>p.innerText = document.title = 'half \\ud83d pair'</script>",
    "/slow-image": "<h1>Here</h1><img src=/silent>",
    "/opener": "<button onclick=window.open('/closer')>Open</button>",
    "/closer": "<button onclick=window.close()>Close</button>",
    "/loop": "<button onclick='for (;;);'>Spin</button>",
}


class Site(BaseHTTPRequestHandler):
    closing = threading.Event()

    def do_GET(self) -> None:
        path = self.path.partition("?")[0]
        if path == "/silent":
            self.closing.wait()
            return
        self.send_response(200 if path in PAGES else 404)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write(PAGES.get(path, "No such page").encode())


def serve() -> Iterator[str]:
    # At 127.0.0.1 the browser would look within its sandbox, and not ask the proxy.
    with ThreadingHTTPServer(("127.0.0.2", 0), Site) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"127.0.0.2:{server.server_port}"
        Site.closing.set()
        server.shutdown()


@pytest.fixture(scope="module")
def granted() -> Iterator[str]:
    yield from serve()


@pytest.fixture(scope="module")
def not_granted() -> Iterator[str]:
    yield from serve()


@pytest.fixture(scope="module", autouse=True)
def site(host: Host, granted: str) -> str:
    host.tenon("enable", "bubblewrap", "--yes", "--allow-host", granted)
    host.tenon("enable", "browser", "--yes")
    return f"http://{granted}"


def ref(page: Any, name: str) -> str:
    found = re.search(rf'"{name}" \[(\w+)\]', page["tree"])
    assert found, page["tree"]
    return found[1]


def picture_size(host: Host, **arguments: Any) -> tuple[int, ...]:
    [_, picture] = host.ask("POST", "/tools/browser_screenshot", arguments)["content"]
    assert picture["mime_type"] == "image/png"
    return struct.unpack(">II", base64.b64decode(picture["data"])[16:24])


def test_calls_that_start_it_at_once_share_one_page(host: Host, site: str) -> None:
    urls = [f"{site}/done?{number}" for number in range(3)]
    with ThreadPoolExecutor() as pool:
        pages = list(pool.map(lambda url: host.call("browser_navigate", url=url), urls))
    assert [page["url"] for page in pages] == urls
    assert host.call("browser_snapshot")["url"] in urls


def test_a_form_is_read_filled_in_and_sent(host: Host, site: str) -> None:
    page = host.call("browser_navigate", url=f"{site}/form")
    assert (page["title"], page["status"]) == ("Order", 200)
    assert page["tree"].startswith('heading "Timber"\n"Cut to size."\n')
    assert '= "pine"' not in host.call("browser_type", ref=ref(page, "Wood"), text="")["tree"]
    assert "checked" in host.call("browser_click", ref=ref(page, "Oiled"))["tree"]
    host.call("browser_click", ref=ref(page, "Large"))
    host.call("browser_type", ref=ref(page, "Wood"), text="ash")
    page = host.call("browser_type", ref=ref(page, "Wood"), text="oak é", submit=True)
    assert page["url"] == f"{site}/done?wood=oak+%C3%A9&oiled=on&size=Large"


@pytest.mark.parametrize("link", ["Plain", "Tab"])
def test_a_link_is_followed(host: Host, site: str, link: str) -> None:
    page = host.call("browser_navigate", url=f"{site}/links")
    assert host.call("browser_click", ref=ref(page, link))["title"] == "Done"


def test_a_ref_that_cannot_be_used_says_why(host: Host, site: str) -> None:
    page = host.call("browser_navigate", url=f"{site}/links")
    host.call("browser_click", ref=ref(page, "Once"))
    assert "no longer on the page" in host.failure("browser_click", ref=ref(page, "Once"))
    assert "is disabled" in host.failure("browser_click", ref=ref(page, "Off"))
    assert "covered by a <span>" in host.failure("browser_click", ref=ref(page, "Under"))
    assert "takes no text" in host.failure("browser_type", ref=ref(page, "Plain"), text="x")
    assert "is not a ref" in host.failure("browser_click", ref="#send")
    host.call("browser_navigate", url=f"{site}/links")
    assert "no longer on the page" in host.failure("browser_click", ref=ref(page, "Plain"))


def test_a_question_is_dismissed_unless_the_call_answers_it(host: Host, site: str) -> None:
    page = host.call("browser_navigate", url=f"{site}/dialogs")
    assert page["remarks"] == ['A dialog was accepted: alert "Welcome"']
    delete, name = ref(page, "Delete"), ref(page, "Name")
    assert '"Delete it?" in a dialog' in host.failure("browser_click", ref=delete)
    assert host.call("browser_snapshot")["title"] == "false"
    assert host.call("browser_click", ref=delete, dialog_answer="yes")["title"] == "true"
    assert host.call("browser_click", ref=name, dialog_answer="Ada")["title"] == "Ada"


def test_a_long_page_comes_in_parts(host: Host, site: str) -> None:
    parts = [host.call("browser_navigate", url=f"{site}/long")]
    while line := parts[-1].get("next_line"):
        parts.append(host.call("browser_snapshot", from_line=line))
    assert all(len(part["tree"]) <= 16 * 1024 for part in parts)
    numbers = re.findall(r"\d+", "".join(part["tree"] for part in parts))
    assert numbers == [str(number) for number in range(1500)]
    assert picture_size(host) == (1280, 800)
    assert picture_size(host, full_page=True) == (1280, 8000)


def test_broken_text_does_not_hide_a_page(host: Host, site: str) -> None:
    assert "pair" in host.call("browser_navigate", url=f"{site}/odd")["tree"]


def test_a_failed_navigation_says_why(host: Host, site: str) -> None:
    assert host.call("browser_navigate", url=f"{site}/absent")["status"] == 404
    assert "CONNECTION_REFUSED" in host.failure("browser_navigate", url="http://localhost:8123")
    assert "has to begin with" in host.failure("browser_navigate", url="localhost:8123")


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_denied_host_comes_with_its_remedy(host: Host, not_granted: str, scheme: str) -> None:
    message = host.failure("browser_navigate", url=f"{scheme}://{not_granted}/done")
    assert "is not granted" in message
    assert f"--allow-host {not_granted}" in message


def test_a_page_that_never_loads_is_stopped(host: Host, site: str) -> None:
    message = host.failure("browser_navigate", url=f"{site}/silent", timeout_seconds=1)
    assert "gave no answer in 1 s" in message
    page = host.call("browser_navigate", url=f"{site}/slow-image", timeout_seconds=5)
    assert "did not finish loading" in page["remarks"][0]
    assert 'heading "Here"' in page["tree"]


def test_an_endless_script_costs_only_the_browser(host: Host, site: str) -> None:
    spin = ref(host.call("browser_navigate", url=f"{site}/loop"), "Spin")
    assert "stopped responding" in host.failure("browser_click", ref=spin)
    assert host.call("browser_navigate", url=f"{site}/done")["title"] == "Done"
    assert "no longer on the page" in host.failure("browser_click", ref=spin)


def test_a_tab_that_closes_itself_is_replaced(host: Host, site: str) -> None:
    page = host.call("browser_navigate", url=f"{site}/opener")
    page = host.call("browser_click", ref=ref(page, "Open"))
    assert "closed its tab" in host.failure("browser_click", ref=ref(page, "Close"))
    assert host.call("browser_navigate", url=f"{site}/done")["title"] == "Done"


def test_a_sandbox_without_chromium_says_so(host: Host, site: str) -> None:
    host.tenon("enable", "browser", "--as", "bare", "--yes", "--config", "program=absent")
    assert "has no Chromium" in host.failure("bare_navigate", url=site)
