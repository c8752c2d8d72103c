"""Times calls, and prints them as Google Benchmark JSON."""
import datetime
import json
import socket
import time

rows = []


def measure(name, call, counters=lambda answer: {}, repetitions=3):
    for _ in range(repetitions):
        start = time.perf_counter()
        answer = call()
        seconds = time.perf_counter() - start
        rows.append({"name": name, "run_name": name, "run_type": "iteration",
                     "real_time": seconds, "time_unit": "s", **counters(answer)})
        del answer  # freeing it is no part of the next repetition
        if seconds > 5:
            break


def report():
    now = datetime.datetime.now().astimezone().isoformat()
    print(json.dumps({"context": {"date": now, "host_name": socket.gethostname()},
                      "benchmarks": rows}))
