import { join } from "node:path";
import { python } from "../../support/program.js";
import { startService } from "../../support/service.js";
import { ms, verdict } from "../measure.js";

// Half of the timings are in one series, and the rest in 5,000 short ones.
const fill = `import sqlite3
with sqlite3.connect(sys.argv[1]) as db:
    db.executemany("INSERT INTO series (key, name, kind, machine, params) VALUES (?1, ?1, 'posted', 'desk', '{}')",
                   ((f"benchmark {i}",) for i in range(5001)))
    times = (1e-3 * (1 + 0.02 * np.random.default_rng(1).standard_normal(1000000))).tolist()
    db.executemany("INSERT INTO points (series_id, label, time, median_s, samples)"
                   " VALUES (?1, ?2, strftime('%Y-%m-%dT%H:%M:%fZ', ?3, 'unixepoch'), ?4, json_array(?4, ?4, ?4, ?4, ?4))",
                   ((1 if i % 2 else 2 + i // 2 % 5000, f"c{i // 10000}", 1.7e9 + i, time) for i, time in enumerate(times)))
    answer = db.execute("SELECT count(*) FROM points").fetchone()[0]`;

export async function* run() {
  const service = await startService();
  const count = python(fill, join(service.data, "meshmark.db"));
  const paths = [
    "/series",
    "/series?search=absent",
    "/series/1",
    "/series/1/chart.svg",
    "/series/2500/chart.svg",
    "/labels",
  ];
  const slowest = [];
  for (const path of paths) {
    const times = [];
    for (let i = 0; i < 10; i++) {
      const start = performance.now();
      const response = await service.fetch(path);
      await response.arrayBuffer();
      times.push(response.ok ? (performance.now() - start) / 1e3 : Infinity);
    }
    slowest.push(Math.max(...times.slice(1)));
  }
  await service.stop();
  yield {
    title: `Lists and charts, with ${count.toLocaleString("en")} timings stored`,
    rows: paths.map((path, i) => ({ request: `\`${path}\``, "slowest of 9": ms(slowest[i]) })),
    verdict: verdict(Math.max(...slowest) < 0.1, "under 100 ms"),
  };
}
