"""These hold both with a GPU and without one."""

import re

from programs import IRIS, Server, Som


def device_of(som, job):
    return re.search(r"^device +(\w+)$", som("job", "show", job), re.MULTILINE)[1]


def test_status_lists_the_gpu_or_says_why_there_is_none(som):
    status = som.json("status")
    assert ("gpu" in status) != ("no_gpu_reason" in status)
    words = status["gpu"]["name"] if "gpu" in status else status["no_gpu_reason"]
    assert words
    assert words in som("status")


def test_a_small_job_runs_on_the_cpu_and_says_so(som):
    som("train", IRIS, "--device", "auto")
    assert device_of(som, job=1) == "cpu"


def test_cuda_gives_the_cpus_map_or_a_clear_error(som):
    som("train", IRIS, "--map", "on-cpu", "--device", "cpu")
    train = ("train", IRIS, "--map", "on-gpu", "--device", "cuda")
    project = ("project", "on-cpu", IRIS, "--device")
    if "gpu" in som.json("status"):
        som(*train)
        assert device_of(som, job=2) == "cuda"
        assert (som.codebook("on-gpu") == som.codebook("on-cpu")).all()
        assert som(*project, "cuda") == som(*project, "cpu")
    else:
        assert "there is no GPU to use" in som.error(*train)
        assert "there is no GPU to use" in som.error(*project, "cuda")


def test_a_job_that_the_gpu_cannot_take_fails_alone(folder, monkeypatch):
    monkeypatch.setenv("SOM_GPU_MEMORY_MIB", "1")
    server = Server(folder)
    try:
        som = Som(folder, SOM_SERVER=server.address)
        assert "--device cpu" in som.error("train", IRIS, "--size", "200x200", "--device", "cuda")
        som("train", IRIS)
    finally:
        server.kill()
