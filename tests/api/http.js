// The routes: files, jobs, artifacts, series, errors and access.

import assert from "node:assert/strict";
import { createHash, randomBytes } from "node:crypto";
import { readdirSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import test from "node:test";
import { python, result, scratchFile } from "../support/program.js";
import { smallJob, triangle, until, withService } from "../support/service.js";

const post = (body) => ({
  method: "POST",
  body: typeof body === "string" ? body : JSON.stringify(body),
});
const stored = (service, folder) => readdirSync(join(service.data, folder));

async function assertProblem(service, path, options, status, detail) {
  const response = await service.fetch(path, options);
  assert.match((await response.json()).detail, detail);
  assert.equal(response.status, status);
  assert.equal(response.headers.get("content-type"), "application/problem+json");
}

// fetch() will not send a Host of our choosing, or a body in pieces.
const rawStatus = (url, options, pieces = []) =>
  new Promise((resolve, reject) => {
    const call = request(url, options, (response) => resolve(response.resume().statusCode));
    call.on("error", reject);
    for (const piece of pieces) call.write(piece);
    call.end();
  });

test(
  "content is stored once, comes back whole, and goes with its last name",
  withService(async (service) => {
    const bytes = randomBytes(3 << 20);
    const first = await service.upload('pièce "1"\r\n.stl', bytes);
    assert.equal(first.sha256, createHash("sha256").update(bytes).digest("hex"));
    assert.equal((await service.upload(first.name, bytes)).id, first.id);
    const form = new FormData();
    form.append("note", "hello");
    form.append("file", new Blob([bytes]), "copy.stl");
    const second = await service.json("/files", { method: "POST", body: form }, 201);
    assert.deepEqual([second.name, second.sha256], ["copy.stl", first.sha256]);
    assert.deepEqual(stored(service, "files"), [first.sha256]);

    const content = await service.fetch(`/files/${first.id}/content`);
    assert.match(
      content.headers.get("content-disposition"),
      /^attachment; .*pi%C3%A8ce%20%221%22%0D/,
    );
    assert.deepEqual(Buffer.from(await content.arrayBuffer()), bytes);
    await service.json(`/files/${first.id}`, { method: "DELETE" }, 204);
    assert.equal(stored(service, "files").length, 1);
    await service.json(`/files/${second.id}`, { method: "DELETE" }, 204);
    assert.deepEqual(stored(service, "files"), []);
  }),
);

test(
  "an upload that is too large or broken off leaves nothing",
  withService(
    async (service) => {
      const piece = Buffer.alloc(600_000, "v");
      await assertProblem(service, "/files", post("v".repeat(2 << 20)), 413, /1.00 MiB/);
      assert.equal(
        await rawStatus(`${service.api}/files`, { method: "POST" }, [piece, piece]),
        413,
      );
      const broken = request(`${service.api}/files`, { method: "POST" }).on("error", () => {});
      await until(() => stored(service, "incoming").length === 0);
      broken.write(piece);
      await until(() => stored(service, "incoming").length === 1);
      broken.destroy();
      await until(() => stored(service, "incoming").length === 0);
      assert.deepEqual((await service.json("/files")).items, []);
    },
    { flags: ["--max-upload", 1] },
  ),
);

test(
  "a job gives the command line's result, and its artifacts",
  withService(async (service) => {
    const { id } = await service.upload("a.obj", triangle);
    const job = await service.run({
      kind: "voxelize",
      inputs: { mesh: id },
      params: { voxel_size: 0.1 },
      outputs: ["my grid.binvox"],
    });
    const local = result("voxelize", scratchFile("a.obj", triangle), "--voxel-size", 0.1);
    for (const key of ["params", "summary", "digest"])
      assert.deepEqual(job.result[key], local[key]);
    assert.deepEqual(
      [job.state, job.error, job.inputs, job.artifacts],
      ["done", null, { mesh: id }, ["my grid.binvox", "preview.png"]],
    );
    const artifact = (name) => service.fetch(`/jobs/${job.id}/artifacts/${name}`);
    assert.match(await (await artifact("my%20grid.binvox")).text(), /^#binvox 1\ndim 10 10 10/);
    assert.match(await (await artifact("preview.png")).text(), /^.PNG/);
    assert.equal((await artifact("..%2F..%2Fmeshmark.db")).status, 404);
    const again = await service.run({
      kind: "voxelize",
      inputs: job.inputs,
      params: job.result.params,
    });
    assert.equal(again.series, job.series);
  }),
);

test(
  "bad requests and meshes are told why, and the service goes on",
  withService(async (service) => {
    const cases = [
      ["{", /not valid JSON/],
      ['{"kind": "inspect"} x', /not valid JSON/],
      [[], /JSON object/],
      [{ kind: "paint" }, /voxelize/],
      [{ kind: "inspect" }, /inputs.mesh is missing/],
      [{ kind: "inspect", inputs: { mesh: "part.obj" } }, /no uploaded file/],
      [{ kind: "inspect", inputs: { mesh: "sample:cube", other: "1" } }, /"other"/],
      [smallJob({}, { lable: "x" }), /"lable"/],
      [smallJob({ Resolution: 8 }), /"Resolution"/],
      [smallJob({ resolution: "8" }), /resolution must be/],
      [JSON.stringify(smallJob()).replace("8", "1e999"), /resolution must be/],
      [smallJob({}, { outputs: ["../a.npy"] }), /plain file names/],
      [smallJob({}, { outputs: ["a.gif"] }), /a.gif/],
    ];
    for (const [body, detail] of cases)
      await assertProblem(service, "/jobs", post(body), 400, detail);
    await assertProblem(service, "/files?name=a.obj", post(""), 400, /empty/);
    await assertProblem(service, "/jobs/77", {}, 404, /no job "77"/);
    await assertProblem(service, "/jobs/1?wait=soon", {}, 400, /wait/);
    await assertProblem(service, "/jobs", { method: "PUT" }, 405, /POST, GET/);

    const { id } = await service.upload("bad.obj", `${triangle}f 1 2 9\n`);
    const broken = await service.run({ kind: "voxelize", inputs: { mesh: id } });
    assert.deepEqual([broken.state, broken.artifacts], ["failed", []]);
    assert.match(broken.error, /^bad.obj, line 5: face index 9/);
    const huge = await service.run(smallJob({ resolution: 8192 }, { outputs: ["a.npy"] }));
    assert.match(huge.error, /^a.npy would be too large/);
    assert.equal((await service.run(smallJob())).state, "done");
  }),
);

test(
  "lists come in pages",
  withService(async (service) => {
    for (let i = 0; i < 5; i++) await service.upload(`${i}.obj`, triangle);
    const names = [];
    for (let next = ""; next !== null; ) {
      const page = await service.json(`/files?limit=2&cursor=${next}`);
      names.push(...page.items.map((file) => file.name));
      next = page.next;
    }
    assert.deepEqual(names, ["4.obj", "3.obj", "2.obj", "1.obj", "0.obj"]);
  }),
);

test(
  "a series is one piece of work on one machine, and outlives its jobs",
  withService(async (service) => {
    const label = "<b>&\"'\u0001 DROP TABLE jobs; é";
    const on = async (name, text, params, more) => {
      const { id } = await service.upload(name, text);
      return service.run({ ...smallJob(params, more), inputs: { mesh: id } });
    };
    const first = await on("<a>.obj", triangle, {}, { label });
    const same = await on(
      "renamed.obj",
      triangle,
      { repeat: 3, verify: true },
      { outputs: ["a.npy"], label: "next" },
    );
    assert.equal(same.series, first.series);
    const others = [
      await on("<a>.obj", `${triangle}f 3 2 1\n`),
      await on("<a>.obj", triangle, { resolution: 9 }),
      await on("<a>.obj", triangle, { padding: 1 }),
      await on("<a>.obj", triangle, {}, { machine: "other" }),
    ];
    assert.equal(new Set([first, ...others].map((job) => job.series)).size, 5);

    await service.json(`/jobs/${first.id}`, { method: "DELETE" }, 204);
    assert.ok(!stored(service, "artifacts").includes(first.id));
    const { points } = await service.json(`/series/${first.series}`);
    assert.deepEqual(
      points.map((point) => [point.label, point.job]),
      [
        [label, null],
        ["next", same.id],
      ],
    );
    const { build, run } = first.result.timings;
    assert.equal(points[0].median_s, build.median_s + run.median_s);

    const chart = await (await service.fetch(`/series/${first.series}/chart.svg`)).text();
    const titles = python(
      `import xml.etree.ElementTree as tree
answer = [e.text for e in tree.parse(sys.argv[1]).iter("{http://www.w3.org/2000/svg}title")]`,
      scratchFile("chart.svg", chart),
    );
    assert.match(titles[0], /^voxelize <a>.obj resolution=8/);
    assert.ok(titles[1].startsWith(label.replace("\u0001", " ")));
    assert.equal(titles.length, 3);
  }),
);

test(
  "the OpenAPI document matches the kinds and the answers",
  withService(async (service) => {
    const document = await service.json("/openapi.json");
    for (const [, link] of JSON.stringify(document).matchAll(/"\$ref":"#\/([^"]+)"/g))
      assert.ok(
        link.split("/").reduce((node, key) => node?.[key], document),
        link,
      );
    const { schemas } = document.components;
    for (const kind of (await service.json("/kinds")).items)
      assert.deepEqual(
        Object.keys(schemas[`${kind.name}_job`].properties.params.properties),
        kind.params.map((param) => param.name),
      );
    const job = await service.run(smallJob());
    for (const [value, schema] of [
      [job, schemas.Job],
      [job.result, schemas.Result],
    ])
      assert.deepEqual(
        Object.keys(value).filter((key) => !schema.properties[key]),
        [],
      );
    assert.ok(document.paths["/api/v1/jobs/{id}/cancel"].post);
  }),
);

test(
  "without a token, only this machine's own pages are served",
  withService(async (service) => {
    assert.match(service.url, /^http:\/\/127\.0\.0\.1:/);
    const status = (method, headers) => rawStatus(`${service.api}/session`, { method, headers });
    assert.equal(await status("POST", { host: "localhost:1", origin: "http://localhost:1" }), 204);
    assert.equal(await status("POST", { host: "localhost.example" }), 403);
    assert.equal(await status("POST", { origin: "http://pages.example" }), 403);
  }),
);

test(
  "with a token, all but /health needs it",
  withService(
    async (service) => {
      const status = async (path, headers) => (await fetch(service.api + path, { headers })).status;
      assert.equal(await status("/health"), 200);
      assert.equal(await status("/jobs"), 401);
      assert.equal(await status("/absent"), 401);
      assert.equal(await status("/jobs", { authorization: "Bearer sesam" }), 401);
      const cookie = (await service.fetch("/session", { method: "POST" })).headers.get(
        "set-cookie",
      );
      assert.match(cookie, /HttpOnly; SameSite=Strict/);
      assert.equal(await status("/jobs", { cookie: cookie.split(";")[0] }), 200);
    },
    { token: "sesame" },
  ),
);
