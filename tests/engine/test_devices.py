"""Device selection and GPU diagnostics, on fake machines."""

import json
import subprocess
import sys

import pytest
from engines import own_agent, world_for
from fake_machine import GTX_1060, RTX_3060, install_fake_gpu
from helpers import QUICK, ROOT

import playground
from playground.comparisons.jobs import run_job
from playground.engine.devices import CPU, DeviceChoice
from playground.planning.plan import make_plan
from playground.runs.stored import StoredRun
from playground.training import device_selection
from playground.training.collector import Collector
from playground.training.learner import Learner
from playground_agents.catalogue import AGENTS

NO_KERNEL = "CUDA error: no kernel image is available for execution on the device"


@pytest.fixture
def measurements(monkeypatch):
    """A step takes 1 ms on the CPU and 0.4 ms on the GPU. Lists the device of each measurement."""
    measured_devices = []

    def measure_step_seconds(plan, device):
        measured_devices.append(device.type)
        return {"cpu": 1e-3, "cuda": 0.4e-3}[device.type]

    monkeypatch.setattr(device_selection, "measure_step_seconds", measure_step_seconds)
    return measured_devices


def select_device(process_count=1, **settings):
    plan = make_plan({"env": "CartPole-v1", "steps": 100_000} | settings)
    device, reason = device_selection.select_device(plan, process_count)
    return device.type, reason


@pytest.mark.parametrize(
    ("steps", "process_count", "expected", "expected_measurements"),
    [
        (100_000, 1, ("cuda", "measured faster than the CPU"), ["cpu", "cuda"]),
        (100_000, 2, ("cuda", "measured faster than the CPU"), ["cpu", "cuda"]),
        (100_000, 3, ("cpu", "measured faster than the GPU"), ["cpu", "cuda"]),
        (3000, 1, ("cpu", "measured faster than the GPU"), ["cpu", "cuda"]),
        (1500, 1, ("cpu", "the run is too short for the GPU"), ["cpu"]),
    ],
)
def test_auto_selects_the_device_that_finishes_sooner(
    monkeypatch, measurements, steps, process_count, expected, expected_measurements
):
    install_fake_gpu(monkeypatch, RTX_3060, is_detected=True)
    assert select_device(process_count, steps=steps) == expected
    assert measurements == expected_measurements


def test_auto_measures_nothing_without_a_gpu(monkeypatch, measurements):
    install_fake_gpu(monkeypatch, None)
    assert select_device() == ("cpu", "no GPU found")
    assert measurements == []


def test_auto_measures_again_only_for_settings_that_change_the_cost(monkeypatch, measurements):
    install_fake_gpu(monkeypatch, RTX_3060, is_detected=True)
    select_device(), select_device(seed=1, learning_rate=0.01, steps=50_000)
    assert len(measurements) == 2
    select_device(hidden=[32]), select_device(steps_per_update=7)
    assert len(measurements) == 6


def test_auto_measures_again_after_an_agent_file_changes(monkeypatch, measurements, tmp_path):
    install_fake_gpu(monkeypatch, RTX_3060, is_detected=True)
    for body in ("    pass", "    pass", "    period = 1"):
        select_device(agent=own_agent(tmp_path, body))
    assert len(measurements) == 4


def test_auto_selects_the_cpu_if_the_agent_fails_on_the_gpu(monkeypatch):
    def measure_step_seconds(plan, device):
        if device.type == "cuda":
            raise RuntimeError("Expected all tensors to be on the same device")
        return 1e-3

    install_fake_gpu(monkeypatch, RTX_3060, is_detected=True)
    monkeypatch.setattr(device_selection, "measure_step_seconds", measure_step_seconds)
    device, reason = select_device()
    assert device == "cpu"
    assert "on the same device" in reason


def test_auto_works_without_a_writable_data_directory(monkeypatch, measurements, tmp_path):
    install_fake_gpu(monkeypatch, RTX_3060, is_detected=True)
    (tmp_path / "file").touch()
    monkeypatch.setenv("PLAYGROUND_HOME", str(tmp_path / "file/home"))
    assert select_device() == ("cuda", "measured faster than the CPU")


def test_auto_replaces_a_corrupt_timing(monkeypatch, measurements, tmp_path):
    install_fake_gpu(monkeypatch, RTX_3060, is_detected=True)
    expected = select_device()
    for path in tmp_path.glob("home/device-timings/[!.]*"):
        path.write_bytes(b"\0")
    assert select_device() == expected
    assert len(measurements) == 4


@pytest.mark.parametrize(
    ("settings", "updates_per_step"),
    [
        *(
            ({"env": world_for(name), "agent": name, "replay": True, "steps_per_update": 2}, 0.5)
            for name in AGENTS
            if name != "pqn"
        ),
        ({"agent": "pqn", "batch_size": 32, "passes": 2, "rollout_steps": 16}, 2 / 32),
        ({"replay": False, "steps_per_update": 1}, 1),
        ({"env": "Taxi-v4", "action_masks": True, "steps_per_update": 1}, 1),
        ({"env": "pixel-gridworld", "frame_stack": 2, "steps_per_update": 4}, 0.25),
        ({"replay_keeps": "reservoir", "prioritized": True, "steps_per_update": 4}, 0.25),
    ],
    ids=str,
)
def test_measurement_counts_the_updates_of_a_step_and_opens_no_environment(
    monkeypatch, settings, updates_per_step
):
    plan = make_plan({"env": "CartPole-v1", "preset": "plain", "hidden": [8]} | settings)
    clock, learn = [0.0], Learner.learn

    def learn_in_one_second_per_update(*args, **kwargs):
        result = learn(*args, **kwargs)
        clock[0] += result[0]
        return result

    monkeypatch.setattr(Learner, "learn", learn_in_one_second_per_update)
    monkeypatch.setattr(device_selection, "perf_counter", lambda: clock[0])
    monkeypatch.delattr(Collector, "_open")
    assert device_selection.measure_step_seconds(plan, CPU) == updates_per_step


def test_resumed_run_keeps_its_stored_device(monkeypatch, measurements):
    install_fake_gpu(monkeypatch, RTX_3060, is_detected=True)
    run = playground.train(**QUICK | {"device": "auto"})
    monkeypatch.setattr(device_selection, "GPU_STARTUP_SECONDS", 0)  # a new run would use the GPU
    assert playground.resume(run.path, steps=1000).device == "cpu"
    assert StoredRun(run.path).record.device_reason == "the run is too short for the GPU"


def test_run_stored_on_a_gpu_resumes_without_one(monkeypatch):
    install_fake_gpu(monkeypatch, None)
    path = playground.train(**QUICK | {"device": "auto"}).path / "run.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"device": "cuda"}))
    assert playground.resume(path.parent, steps=1000).device == "cpu"


def test_job_passes_its_process_count_to_device_selection(monkeypatch, tmp_path):
    monkeypatch.setattr(
        "playground.training.session.select_device", lambda _, count: DeviceChoice(CPU, str(count))
    )
    assert run_job(make_plan(QUICK).settings, tmp_path / "run", bool, process_count=5) == ""
    assert StoredRun(tmp_path / "run").record.device_reason == "5"


@pytest.mark.parametrize(
    ("gpu", "torch_state", "expected_fix"),
    [
        (GTX_1060, {"is_detected": True, "kernel_error": NO_KERNEL}, "whl/cu126"),
        (RTX_3060, {"build": "cpu"}, "whl/cu132"),
        (("GeForce RTX 3060", "560.94", "8.6"), {}, "whl/cu126"),
        (("GeForce RTX 5070", "572.16", "12.0"), {}, "newer NVIDIA driver"),
        (("GeForce GTX 960", "456.71"), {"build": "cpu"}, "newer NVIDIA driver"),
        (RTX_3060, {}, "update its driver"),
        (RTX_3060, {"build": "cu130"}, "update its driver"),
    ],
)
def test_unusable_gpu_is_named_with_its_fix(
    monkeypatch, measurements, gpu, torch_state, expected_fix
):
    install_fake_gpu(monkeypatch, gpu, **torch_state)
    device, reason = select_device()
    assert device == "cpu"
    assert gpu[0] in reason
    assert expected_fix in reason
    with pytest.raises(playground.BadInput, match=gpu[0]):
        select_device(device="cuda")


def test_auto_skips_a_gpu_that_is_out_of_memory(monkeypatch, measurements):
    install_fake_gpu(monkeypatch, RTX_3060, is_detected=True, kernel_error="out of memory")
    device, reason = select_device()
    assert device == "cpu"
    assert "out of memory" in reason


def test_auto_ignores_a_hidden_gpu(monkeypatch):
    install_fake_gpu(monkeypatch, RTX_3060)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert select_device() == ("cpu", "no GPU found")


def test_gpu_benchmark_runs_on_the_cpu():
    command = [sys.executable, ROOT / "benchmarks/gpu.py", "--device", "cpu", "--brief"]
    result = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=400)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "| cartpole |" in result.stdout
