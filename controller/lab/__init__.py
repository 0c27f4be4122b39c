"""The teaching lab: cars with bare motors, for a controller of the user's own.

- `model.py` puts it together, from `plant.py` and `car.py`; `console.py`, `picture.py` and
  `explain.py` show it.
- A controller has the verbs in `driver.py`. `programs.py` runs one in virtual time. `server.py` and
  `ports.py` serve one over TCP, in `real_time.py`, and `client.py` is the other end.
- `process.py` starts and kills a controller, under `keeper.py`. `hosts.py` gives it namespaces,
  which `inside.py` sets up.
- `rules/` watches what it does. `judge.py` plays `scenarios.py` through `tester.py`, and `bench.py`
  does so in real time. `verdict.py` sums up, and `grading.py` has a whole class judged.
"""
