// Scheduling, progress, cancellation and restarts.

import assert from "node:assert/strict";
import { join } from "node:path";
import test from "node:test";
import { meshmark, python } from "../support/program.js";
import {
  longJob,
  smallJob,
  startService,
  triangle,
  until,
  withService,
} from "../support/service.js";

const inspection = { kind: "inspect", inputs: { mesh: "sample:cube" } };

async function listen(service) {
  const reader = (await service.fetch("/events")).body.getReader();
  let text = "";
  (async () => {
    for (let piece = await reader.read(); !piece.done; piece = await reader.read())
      text += Buffer.from(piece.value);
  })().catch(() => {});
  return () => [...text.matchAll(/^data: (.*)\n\n/gm)].map(([, json]) => JSON.parse(json));
}

test(
  "events tell of state and progress, and a job can be cancelled",
  withService(async (service) => {
    const events = await listen(service);
    const id = await service.submit(longJob({ repeat: 500 }));
    await until(() => new Set(events().map((event) => event.progress)).size > 2);
    assert.equal((await service.job(id, 0.05)).state, "running");
    await service.json(`/jobs/${id}`, { method: "DELETE" }, 409);
    const waiting = Array.from({ length: 20 }, () => service.job(id, 60));
    await service.cancel(id);
    for (const job of await Promise.all(waiting)) assert.equal(job.state, "cancelled");

    await until(() => events().at(-1).state === "cancelled");
    const states = events().map((event) => event.state);
    assert.deepEqual([...new Set(states)], ["queued", "running", "cancelled"]);
    const progress = events()
      .slice(0, -1)
      .map((event) => event.progress);
    assert.deepEqual(
      progress,
      [...progress].sort((a, b) => a - b),
    );
    assert.deepEqual((await service.json("/series")).items, []);
  }),
);

test(
  "running jobs never take more threads than there are cores",
  withService(async (service) => {
    const { cores } = await service.json("/health");
    const running = [];
    for (let i = 0; i < cores; i++) running.push(await service.started(longJob({ threads: 1 })));
    const greedy = await service.submit(smallJob({ threads: 1000 }));
    const behind = await service.submit(smallJob({ threads: 1 }));
    for (const id of running) {
      for (const held of [greedy, behind])
        assert.equal((await service.job(held, 0.05)).state, "queued");
      await service.cancel(id);
    }
    const [first, second] = [await service.job(greedy, 60), await service.job(behind, 60)];
    assert.equal(first.result.params.threads, cores);
    assert.ok(second.started_at >= first.finished_at);
  }),
);

test(
  "an inspection overtakes a long job, and the timings that it overlaps are marked",
  withService(async (service) => {
    assert.equal((await service.run(smallJob())).disturbed, false);
    const id = await service.started(longJob({ resolution: 256, repeat: 15 }));
    const quick = await service.run(inspection);
    const slow = await service.job(id, 300);
    assert.ok(quick.started_at < slow.finished_at);
    assert.deepEqual([quick.disturbed, slow.disturbed], [true, true]);
    assert.equal((await service.json(`/series/${slow.series}`)).points[0].disturbed, true);
  }),
);

test(
  "a queued job keeps its file, can be cancelled, and counts towards the limit",
  withService(
    async (service) => {
      await service.started(longJob());
      const file = await service.upload("a.obj", triangle);
      const id = await service.submit({ kind: "voxelize", inputs: { mesh: file.id } });
      await service.json(`/files/${file.id}`, { method: "DELETE" }, 409);
      await service.json("/jobs", { method: "POST", body: JSON.stringify(smallJob()) }, 429);
      assert.equal((await service.cancel(id)).state, "cancelled");
      await service.json(`/files/${file.id}`, { method: "DELETE" }, 204);
    },
    { flags: ["--max-queue", 1] },
  ),
);

test(
  "jobs that fit the memory budget only one at a time all finish",
  withService(
    async (service) => {
      const large = (resolution) =>
        smallJob({ resolution, mode: "surface", threads: 1, repeat: 3 });
      const ids = await Promise.all([1, 2, 3].map(() => service.submit(large(4096))));
      for (const id of ids) {
        const job = await service.job(id, 300);
        assert.equal(job.state, "done", job.error);
        assert.ok(job.result.peak_memory_bytes > 100 << 20);
      }
      assert.match((await service.run(large(8192))).error, /memory limit of 200 MiB/);
    },
    { flags: ["--max-memory", 200] },
  ),
);

for (const signal of ["SIGTERM", "SIGKILL"])
  test(`files, jobs and timings are there after ${signal}`, async () => {
    const before = await startService();
    const file = await before.upload("a.obj", triangle);
    const done = await before.run({ ...smallJob(), inputs: { mesh: file.id } });
    const interrupted = await before.started(longJob());
    const queued = await before.submit(smallJob());
    await before.stop(signal);

    await withService(
      async (after) => {
        assert.equal(await (await after.fetch(`/files/${file.id}/content`)).text(), triangle);
        assert.deepEqual(await after.job(done.id), done);
        assert.match(
          await (await after.fetch(`/jobs/${done.id}/artifacts/preview.png`)).text(),
          /PNG/,
        );
        assert.equal((await after.json(`/series/${done.series}`)).points.length, 1);
        await until(async () => (await after.job(interrupted)).state === "running");
        await after.cancel(interrupted);
        assert.equal((await after.job(queued, 60)).state, "done");
      },
      { data: before.data },
    )();
  });

test("a data folder that is in use, or from a newer release, is refused", async () => {
  const service = await startService();
  const serveAgain = () => meshmark("serve", "--port", 0, "--data", service.data).stderr;
  const whileInUse = serveAgain();
  await service.stop();
  assert.match(whileInUse, /another meshmark/);
  const mode = python(
    `import sqlite3
db = sqlite3.connect(sys.argv[1])
db.execute("PRAGMA user_version = 999")
answer = db.execute("PRAGMA journal_mode").fetchone()[0]`,
    join(service.data, "meshmark.db"),
  );
  assert.equal(mode, "wal");
  assert.match(serveAgain(), /newer meshmark/);
});
