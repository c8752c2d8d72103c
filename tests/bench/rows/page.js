import { readFileSync } from "node:fs";
import { join } from "node:path";
import { follow, launchBrowser, press } from "../../support/browser.js";
import { python } from "../../support/program.js";
import { smallJob, startService } from "../../support/service.js";
import { ms, verdict } from "../measure.js";
import { mesh } from "../meshes.js";

const copyJobs = `import sqlite3
with sqlite3.connect(sys.argv[1]) as db:
    columns = "kind, sources, params, outputs, lane, state, result, series_id, expired"
    db.execute(f"WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 100000)"
               f" INSERT INTO jobs ({columns}) SELECT {columns} FROM n, jobs WHERE id = 1")
    answer = db.execute("SELECT count(*) FROM jobs").fetchone()[0]`;

// Keeps the longest time for which the page could not have answered a click.
function watchTasks() {
  globalThis.longest = 0;
  new PerformanceObserver((tasks) => {
    for (const { duration } of tasks.getEntries())
      globalThis.longest = Math.max(globalThis.longest, duration / 1e3);
  }).observe({ type: "longtask" });
}

async function timeStep(page, act, shown) {
  await page.evaluate("longest = 0");
  const start = performance.now();
  await act();
  await shown.first().waitFor();
  const wait = (performance.now() - start) / 1e3;
  await page.waitForTimeout(1000);
  return { wait, freeze: await page.evaluate("longest") };
}

export async function* run() {
  const service = await startService();
  await service.run(smallJob());
  python(copyJobs, join(service.data, "meshmark.db"));
  const model = mesh("million");
  await service.upload("large.obj", readFileSync(model.path));
  const browser = await launchBrowser();
  const page = await browser.newPage();
  await page.addInitScript(watchTasks);
  await page.goto(`${service.url}#/api`);
  const text = (words) => page.getByText(words);
  const picture = page.locator("canvas[width]:not([aria-busy])");
  const steps = {
    "list the jobs": [() => follow(page, "Jobs"), text("Older jobs")],
    "turn to older jobs": [() => follow(page, "Older jobs"), text(/^99940$/)],
    "find the failed jobs": [() => follow(page, "failed"), text("No failed jobs")],
    "inspect the model": [() => follow(page, "Models"), text("triangles,")],
    "show it in 3D": [() => follow(page, "large.obj"), picture],
    "turn it": [() => page.locator("canvas").press("ArrowLeft"), picture],
    "open the form": [() => follow(page, "Voxelize"), text("More options")],
    "voxelize it, and show that": [() => press(page, /^Run$/), picture],
  };
  const results = [];
  for (const [step, [act, shown]] of Object.entries(steps))
    results.push({ step, ...(await timeStep(page, act, shown)) });
  await browser.close();
  await service.stop();
  yield {
    title: `The page, with 100,000 jobs and ${model.triangles.toLocaleString("en")} triangles`,
    rows: results.map(({ step, wait, freeze }) => ({
      step,
      wait: ms(wait),
      "longest freeze": freeze ? ms(freeze) : "under 50 ms",
    })),
    verdict: verdict(
      results.every(({ freeze }) => freeze < 0.2),
      "no freeze of 200 ms",
    ),
  };
}
