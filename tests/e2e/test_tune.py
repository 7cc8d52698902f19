import numpy as np
from programs import IRIS, wait_until


def test_the_chosen_settings_are_trained_on_all_rows(som):
    made = som.json("tune", IRIS, "--sizes", "3x4,40,big", "--max-topographic-error", 0.05)
    tuning = made["tuning"]
    assert (len(tuning["trials"]), tuning["held_out_rows"], made["rows"]) == (18, "30", "150")
    within = [trial for trial in tuning["trials"] if trial["topographic_error"] <= 0.05]
    chosen = tuning["trials"][tuning["chosen"]]
    assert chosen == min(within, key=lambda trial: trial["quantization_error"])
    options = made["options"]
    assert [options[key] for key in ("size", "seed", "init")] == [
        chosen[key] for key in ("size", "seed", "init")
    ]
    assert options["phases"]["phases"][-1]["radius_end"] == chosen["radius"]
    assert som("map", "show", "iris").count(" chosen\n") == 1


def test_a_search_goes_on_from_its_trials_after_a_crash(som, server):
    som.write("rows.npy", np.random.default_rng(0).normal(size=(4000, 8)))
    search = ("tune", "rows.npy", "--sizes", "4x4,30x30", "--training", "10,30", "--seeds", 1)
    job = int(som(*search, "--detach"))
    wait_until(lambda: som.json("job", "show", job)["trials"] or som.state(job) == "succeeded")
    server.restart()
    resumed = som.json("job", "watch", job)
    assert som.json(*search, "--map", "undisturbed")["tuning"] == resumed["tuning"]
    assert np.array_equal(som.codebook("rows"), som.codebook("undisturbed"))


def test_a_bad_search_is_refused_before_it_is_queued(som):
    assert "--holdout" in som.error("tune", IRIS, "--holdout", 1, "--detach")
    assert "ROWSxCOLS" in som.error("tune", IRIS, "--sizes", "huge")
    assert som.json("job", "ls")["jobs"] == []
