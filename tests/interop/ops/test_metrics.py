"""`/metrics`, as Prometheus's own parser reads it."""

import json
import os
import re
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import pytest
from prometheus_client.parser import text_string_to_metric_families
from prometheus_client.samples import Sample

from host_process import eventually
from hosts import Host
from outside import Server, await_run, begin_run, furnish, orders


def scrape(host: Host) -> list[Sample]:
    families = text_string_to_metric_families(host.send("GET", "/metrics").text)
    return [sample for family in families for sample in family.samples]


def total(samples: list[Sample], name: str, **labels: str) -> float:
    return sum(
        it.value for it in samples if it.name == name and labels.items() <= it.labels.items()
    )


@pytest.fixture(scope="module")
def samples(
    tmp_path_factory: pytest.TempPathFactory, compiled: Path, outside: Server
) -> Iterator[list[Sample]]:
    """After a run of three steps with its title, and a request that has fallen back."""
    with Host(tmp_path_factory.mktemp("host"), compiled) as host:
        furnish(host, outside)
        calls = orders(("probe_sleep", {"ms": 300}), ("probe_fail", {}))
        await_run(host, begin_run(host, calls))
        chat = {"model": "broken", "messages": [{"role": "user", "content": "Hello"}]}
        host.ask("POST", "W/openai/chat/completions", chat)
        eventually(lambda: total(scrape(host), "tenon_model_requests_total", outcome="ok") == 5)
        yield scrape(host)


def test_calls_runs_and_requests_are_counted(samples: list[Sample]) -> None:
    assert total(samples, "tenon_call_duration_seconds_count", plugin="probe") == 2
    assert total(samples, "tenon_call_duration_seconds_sum", plugin="probe") >= 0.3
    assert total(samples, "tenon_call_duration_seconds_bucket", plugin="probe", le="0.25") <= 1
    assert total(samples, "tenon_call_errors_total", plugin="probe") == 1
    assert total(samples, "tenon_runs_total", status="completed") == 1
    assert total(samples, "tenon_run_duration_seconds_sum") >= 0.3
    assert total(samples, "tenon_runs_running") == total(samples, "tenon_pool_used") == 0
    chat = "/v1/workspaces/{workspace}/openai/chat/completions"
    assert total(samples, "tenon_requests_total", method="POST", route=chat, status="200") == 1


def test_models_are_counted_by_attempt(samples: list[Sample]) -> None:
    assert total(samples, "tenon_model_requests_total", model="broken", outcome="overload") == 2
    assert total(samples, "tenon_model_first_chunk_seconds_count") == 3
    kinds = ["input", "output", "cache_read"]
    tokens = [total(samples, "tenon_model_tokens_total", kind=kind) for kind in kinds]
    assert tokens == [5 * 30, 5 * 7, 5 * 8]
    assert total(samples, "tenon_model_cost_total") == pytest.approx(5 * (0.030 + 0.014))


def test_no_series_repeats_and_each_histogram_adds_up(samples: list[Sample]) -> None:
    assert len({(it.name, *it.labels.items()) for it in samples}) == len(samples)
    counts = [it for it in samples if it.name.endswith("_seconds_count")]
    assert len({it.name for it in counts}) == 5
    for count in counts:
        name = count.name.removesuffix("count") + "bucket"
        own = [
            it for it in samples if it.name == name and count.labels.items() <= it.labels.items()
        ]
        values = [it.value for it in sorted(own, key=lambda it: float(it.labels["le"]))]
        assert values == sorted(values)
        assert (own[-1].labels["le"], values[-1]) == ("+Inf", count.value)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has these")
def test_the_process_is_described(samples: list[Sample]) -> None:
    assert 0 < time.time() - total(samples, "process_start_time_seconds") < 600
    assert 0 < total(samples, "process_cpu_seconds_total") < 600
    assert 10e6 < total(samples, "process_resident_memory_bytes") < 4e9
    assert 3 < total(samples, "process_open_fds") < total(samples, "process_max_fds")


def test_the_dashboard_picks_by_labels_that_exist(samples: list[Sample]) -> None:
    dashboard = json.loads(Path(os.environ["REPOSITORY"], "deploy/grafana.json").read_text())
    targets = [target for panel in dashboard["panels"] for target in panel.get("targets", [])]
    # No peer has connected here.
    targets = [it for it in targets if re.search(r"tenon_(?!peer)", it["expr"])]
    assert len(targets) > 15
    for target in targets:
        names = re.findall(r"(\w+)\{", target["expr"])
        known = {label for it in samples if it.name in names for label in it.labels}
        grouped = ", ".join(re.findall(r"by \((.*?)\)", target["expr"]))
        used = re.findall(r"\w+", grouped) + re.findall(r"(\w+)=~", target["expr"])
        used += re.findall(r"\{\{(\w+)\}\}", target["legendFormat"])
        # Prometheus adds `instance`.
        assert set(used) - {"instance"} <= known, target
