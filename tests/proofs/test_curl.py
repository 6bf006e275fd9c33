import pytest
from support.programs import needs
from support.proofs import proof, snapshot, verify

from lintrules.frontends.markdown.refusal import Refusal
from lintrules.frontends.markdown.stages import allowed_stages
from lintrules.text import SourceFile


def stages(command):
    """The allowlist alone, which starts nothing."""
    return allowed_stages(SourceFile("/doc.md", command).text)


@pytest.mark.parametrize("url", ["http://localhost:8080/a?b=1", "https://127.0.0.1", "http://[::1]/", "localhost:1/a"])
def test_loopback_urls_are_allowed(url):
    assert [stage.program.name for stage in stages(f"curl '{url}'")] == ["curl"]


@pytest.mark.parametrize(
    "url",
    [
        "http://example.invalid/",
        "http://localhost@example.invalid/",
        "http://localhost:80@example.invalid/",
        "http://localhost\\@example.invalid/",
        "http://localhost.example.invalid/",
        "http://127.0.0.1.example.invalid/",
        "http://{localhost,example.invalid}/",
        "http://127.0.0.999/",
        "http://localho\u017ft/",
        "file://localhost/a",
        "gopher://localhost/",
    ],
)
def test_other_urls_are_refused(url):
    with pytest.raises(Refusal, match="not a plain loopback URL"):
        stages(f"curl '{url}'")


@pytest.mark.parametrize(
    "flags",
    [
        *("-X POST", "-XDELETE", "-d a=1", "-F a=@routes.txt", "-T routes.txt", "-I", "-sL", "--location"),
        *("-o made", "-so made", "-O", "-D made", "-c made", "-w @routes.txt", "-K routes.txt", "--next"),
        *("-x URL", "--resolve localhost:PORT:127.0.0.1", "--connect-to ::127.0.0.1:PORT", "--unix-socket made"),
        *("-H @routes.txt", "-H 'X-HTTP-Method-Override: DELETE'", r"-H $'A: b\r\nC: d'", "--url URL", "URL"),
    ],
)
def test_a_refused_request_is_not_made(root, server, flags):
    before = snapshot(root)
    flags = flags.replace("URL", server.url).replace("PORT", str(server.server_port))
    assert verify(root, proof(f"curl {flags} {server.url}/a")).result == "unrunnable"
    assert (server.requests, snapshot(root)) == ([], before)


@needs("curl", "jq")
def test_a_get_request(root, server):
    command = f"curl -fsS -X GET -H 'Accept: application/json' {server.url}/health?full=1 | jq -r .status"
    assert verify(root, proof(command, "ok")).result == "fresh"
    assert server.requests == [("GET", "/health?full=1")]


@needs("curl")
def test_an_http_error_is_a_failed_stage(root, server):
    assert verify(root, proof(f"curl -s {server.url}/broken | grep -c error", "0")).result == "ambiguous"


@needs("curl")
@pytest.mark.parametrize("path", ["/moved", "/[1-3]"])
def test_one_request_whatever_the_url_proxy_or_curlrc_say(root, tmp_path, server, monkeypatch, path):
    (tmp_path / ".curlrc").write_text(f"location\noutput = {tmp_path}/made\n")
    for name in ("HOME", "CURL_HOME"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.setenv("http_proxy", server.url)
    verify(root, proof(f"curl '{server.url}{path}'"))
    assert server.requests == [("GET", path)]  # A proxy would have been sent the whole URL.
    assert not (tmp_path / "made").exists()
