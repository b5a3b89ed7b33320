"""The files of deploy/, as the archive holds them. There is no engine, kubelet or init to run them,
so each meets its own checker, and then the real binary gets the settings that it makes."""

import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import tomllib
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import httpx2
import pytest

from control_plane import ApiServer, api_server
from host_process import eventually
from hosts import http
from programs import alone_in, free_port, running
from unpacked import Machine, unpack

SECRETS = {"DATABASE_PASSWORD": "d", "BLOBS_PASSWORD": "b", "TENON_MASTER_KEY": "0123abcd" * 8}
CLUSTER = {
    "replicas": 3,
    "secret": "tenon",
    "cluster": {"enabled": True, "nats": "nats://nats:4222", "blobs": "s3://tenon/blobs"},
    "ingress": {"host": "tenon.example.com", "tlsSecret": "tls"},
    "env": {"AWS_ALLOW_HTTP": True},
    "config": {"max_calls": 64, "max_upload": 2 << 30, "host_name": "other.example.com"},
}


@pytest.fixture(scope="module")
def root(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return unpack(tmp_path_factory.mktemp("archive"))


@pytest.fixture(scope="module")
def kubernetes(tmp_path_factory: pytest.TempPathFactory) -> Iterator[ApiServer]:
    with api_server(tmp_path_factory.mktemp("kubernetes")) as server:
        yield server


def machine(root: Path, home: Path, variables: dict[str, str] | None = None) -> Machine:
    own = {"TENON_DATA": str(home / "data"), "TENON_CACHE": str(root.parent / "compiled")}
    return Machine(root, home, {**(variables or {}), **own})


def status(url: str, host: str = "localhost") -> int:
    try:
        return http.get(url, headers={"Host": host}).status_code
    except httpx2.ConnectError:
        return 0


def seconds(*times: str) -> int:
    return sum(int(time.removesuffix("s")) for time in times)


def compose(file: Path, variables: dict[str, str]) -> subprocess.CompletedProcess[str]:
    words = ["docker-compose", "--file", str(file), "config", "--format=json"]
    env = alone_in(file.parent) | variables
    return subprocess.run(words, env=env, check=False, capture_output=True, text=True)


def services(file: Path) -> Any:
    ran = compose(file, SECRETS)
    assert (ran.returncode, ran.stderr) == (0, "")
    return json.loads(ran.stdout)["services"]


def test_the_images_command_serves_and_its_health_check_tells(root: Path, tmp_path: Path) -> None:
    dockerfile = (root / "deploy/Dockerfile").read_text()
    check, command = (json.loads(words) for words in re.findall(r"CMD (\[.*)", dockerfile))
    container = machine(root, tmp_path)
    assert container.attempt(*check[1:]).returncode == 1
    with container.serve(*command):
        container.run(*check[1:])


def test_the_image_and_the_chart_follow_the_versions_of_the_source(root: Path) -> None:
    manifest = tomllib.loads(Path(os.environ["REPOSITORY"], "Cargo.toml").read_text())
    package = manifest["workspace"]["package"]
    assert f"rust:{package['rust-version']}-" in (root / "deploy/Dockerfile").read_text()
    chart = (root / "deploy/helm/tenon/Chart.yaml").read_text()
    assert f"appVersion: {package['version']}\n" in chart


def test_compose_starts_one_host_with_time_to_drain(root: Path, tmp_path: Path) -> None:
    [service] = services(root / "deploy/compose.yaml").values()
    assert {port["host_ip"] for port in service["ports"]} == {"127.0.0.1"}
    assert seconds(service["stop_grace_period"]) > seconds(service["environment"]["TENON_DRAIN"])
    with machine(root, tmp_path, service["environment"]).serve() as url:
        assert status(f"{url}/readyz") == 200


def test_compose_gives_a_cluster_its_secrets_and_one_shared_volume(root: Path) -> None:
    file = root / "deploy/compose.cluster.yaml"
    for secret in SECRETS:
        assert f"{secret} is missing" in compose(file, SECRETS | {secret: ""}).stderr
    cluster = services(file)
    assert [name for name, service in cluster.items() if "ports" in service] == ["balancer"]
    for name in ["node1", "node2"]:
        node, variables = cluster[name], cluster[name]["environment"]
        mounts = {volume["target"]: volume["source"] for volume in node["volumes"]}
        assert mounts == {"/var/lib/tenon": name, "/var/lib/tenon/shared": "shared"}
        for setting in ["TENON_DATABASE", "TENON_NATS", "AWS_ENDPOINT"]:
            assert re.findall(r"(\w+):\d+", variables[setting])[-1] in node["depends_on"]
        drain = seconds(variables["TENON_DRAIN_NOTICE"], variables["TENON_DRAIN"])
        assert seconds(node["stop_grace_period"]) > drain


def test_the_balancer_leaves_a_host_that_drains(root: Path, tmp_path: Path) -> None:
    """Two hosts that share nothing stand for the nodes, so a token tells which has answered."""
    port, caddyfile = free_port(), (root / "deploy/Caddyfile").read_text()
    nodes = {name: machine(root, tmp_path / name) for name in ["node1", "node2"]}
    with ExitStack() as stack:
        for name, node in nodes.items():
            url = stack.enter_context(node.serve("serve", "--drain-notice=10s"))
            caddyfile = caddyfile.replace(f"{name}:7878", url)
        caddyfile = caddyfile.replace(":7878 {", f":{port} {{\n\tbind 127.0.0.1")
        (tmp_path / "Caddyfile").write_text(caddyfile)
        stack.enter_context(running(tmp_path, "caddy", "run"))
        front = f"http://127.0.0.1:{port}"
        eventually(lambda: status(f"{front}/readyz") == 200)

        def is_behind(node: Machine) -> bool:
            token = (node.home / "data/admin.token").read_text().strip()
            client = machine(root, tmp_path, {"TENON_URL": front, "TENON_TOKEN": token})
            return client.attempt("tools").returncode == 0

        [first] = [node for node in nodes.values() if is_behind(node)]
        [second] = [node for node in nodes.values() if node is not first]
        address = json.loads((first.home / "data/host.json").read_text())
        os.kill(address["pid"], signal.SIGTERM)
        eventually(lambda: is_behind(second))
        assert status(f"{address['url']}/readyz") == 503
        # Only its exit frees the data folder. A second signal before that would cut it off.
        eventually(lambda: "none is running" in first.attempt("doctor").stdout)


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="there is no systemd-analyze")
def test_the_unit_is_sound_and_its_command_serves(root: Path, tmp_path: Path) -> None:
    unit = (root / "deploy/tenon.service").read_text().replace("/usr/local/bin", str(root))
    unit = unit.replace("/etc/tenon", str(root / "deploy"))
    (tmp_path / "tenon.service").write_text(unit)
    for words in [["verify"], ["security", "--offline=true", "--threshold=50"]]:
        ran = subprocess.run(
            ["systemd-analyze", *words, tmp_path / "tenon.service"],
            check=False,
            capture_output=True,
            text=True,
        )
        assert (ran.returncode, ran.stderr) == (0, ""), ran.stdout

    settings = dict(re.findall(r"^(\w+)=(.*)", unit, re.MULTILINE))
    config = tomllib.loads((root / "deploy/tenon.toml").read_text())
    assert config["data"] == f"/var/lib/{settings['StateDirectory']}"
    assert seconds(settings["TimeoutStopSec"]) > seconds(config["drain"])
    with machine(root, tmp_path).serve(*shlex.split(settings["ExecStart"])[1:]) as url:
        assert status(f"{url}/readyz") == 200


def chart_with(root: Path, folder: Path, values: dict[str, Any]) -> list[str]:
    (folder / "values.json").write_text(json.dumps({"image": {"repository": "tenon"}} | values))
    return [str(root / "deploy/helm/tenon"), f"--values={folder}/values.json"]


@pytest.mark.parametrize("values", [{}, CLUSTER], ids=["single", "cluster"])
def test_kubernetes_takes_the_chart_and_a_host_takes_its_config(
    root: Path, kubernetes: ApiServer, tmp_path: Path, values: dict[str, Any]
) -> None:
    space, chart = "cluster" if values else "single", chart_with(root, tmp_path, values)
    labels = {"pod-security.kubernetes.io/enforce": "restricted"}
    kubernetes.ask("/api/v1/namespaces", {"metadata": {"name": space, "labels": labels}})
    for words in [["lint", "--strict"], ["install", "tenon"], ["upgrade", "tenon"]]:
        ran = kubernetes.helm(*words, *chart, f"--namespace={space}")
        assert (ran.returncode, ran.stderr) == (0, ""), ran.stdout

    # Only a pod has its mounts and its rights checked, so this makes one as the controller would.
    pod = kubernetes.ask(f"/apis/apps/v1/namespaces/{space}/statefulsets/tenon")["spec"]["template"]
    pod["metadata"]["name"] = "tenon-0"
    pod["spec"]["volumes"].append({"name": "data", "persistentVolumeClaim": {"claimName": "data"}})
    kubernetes.ask(f"/api/v1/namespaces/{space}/pods", pod)
    claims = kubernetes.ask(f"/api/v1/namespaces/{space}/persistentvolumeclaims")["items"]
    assert [it["spec"]["accessModes"] for it in claims] == ([["ReadWriteMany"]] if values else [])

    file = kubernetes.ask(f"/api/v1/namespaces/{space}/configmaps/tenon")["data"]["tenon.toml"]
    (tmp_path / "tenon.toml").write_text(file)
    config, [container] = tomllib.loads(file), pod["spec"]["containers"]
    drain = seconds(config["drain_notice"], config["drain"])
    assert pod["spec"]["terminationGracePeriodSeconds"] > drain
    with machine(root, tmp_path, {"TENON_CONFIG": "tenon.toml"}).serve() as url:
        for probe in ["startupProbe", "livenessProbe", "readinessProbe"]:
            assert status(url + container[probe]["httpGet"]["path"], "10.1.2.3:7878") == 200
        assert status(f"{url}/readyz", f"tenon.{space}.svc") == 200
        for name in ["tenon.example.com", "other.example.com"]:
            assert status(f"{url}/readyz", name) == (200 if values else 403)


@pytest.mark.parametrize(
    ("values", "saying"),
    [
        ({"image": {}}, "set image.repository"),
        ({"replicas": 2}, "set cluster.enabled"),
        ({"replica": 2}, "'replica' not allowed"),
        ({"config": {"drain": "1h"}}, "drain.seconds"),
        (CLUSTER | {"secret": ""}, "TENON_DATABASE"),
        (CLUSTER | {"cluster": {"enabled": True}}, "cluster.nats"),
    ],
)
def test_the_chart_names_what_is_wrong_with_its_values(
    root: Path, kubernetes: ApiServer, tmp_path: Path, values: dict[str, Any], saying: str
) -> None:
    ran = kubernetes.helm("template", *chart_with(root, tmp_path, values))
    assert ran.returncode == 1
    assert saying in ran.stderr
