"""It uses the Python API as a user would, and prints what it finds."""

from controller import Run, assess, compare, load_config, size

config = load_config("office", {"duration": 60, "statistics": {}})
run = Run(config, arrivals=[(0, 1, 5)], manual=True)
run.send("car 2 3")
while (view := run.next_decision()) is not None:
    run.answer(dict.fromkeys(view.calls, 1))
    run.fork()
print([row["car"] for row in run.passengers])

study = {"seeds": [4, 7], "jobs": 1}
print([row["seed"] for row in compare(config, ["eta"], cpu_time=True, **study).rows])
print(size(config, limits={"wait.mean": 5000}, min_cars=6, **study).cars)
print(assess(load_config("office"), criteria="criteria.toml", **study).passes)
