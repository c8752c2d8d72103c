import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import test from "node:test";
import {
  drawn,
  drop,
  field,
  follow,
  press,
  resultOf,
  review,
  withPage,
} from "../support/browser.js";
import { startNats, startWorker } from "../support/fleet.js";
import { needsData, program, result, scratchFolder, testData } from "../support/program.js";
import { longJob, smallJob, startService, stop, triangle } from "../support/service.js";

const run = (page) => press(page, /^Run( again)?$/);
const isDone = (page) => resultOf(page).getByText("done", { exact: true }).waitFor();

test(
  "drop the bunny, press Run, and see voxels, timings and a chart",
  needsData,
  withPage(async (page) => {
    const bunny = join(testData, "meshes/stanford-bunny.obj");
    await review(page, "start");
    await drop(page, ["stanford-bunny.obj", readFileSync(bunny, "utf8")]);
    await page.getByText("69,451 triangles, not watertight").waitFor();
    await run(page);
    const { voxels } = result("voxelize", bunny).summary;
    await resultOf(page).getByText(voxels.toLocaleString("en")).waitFor();
    assert.ok((await drawn(page)).covered > 20_000);
    await page.locator("svg.chart [data-point]").waitFor();
    assert.deepEqual(await page.getByRole("rowheader").allTextContents(), [
      "Load",
      "Build",
      "Run",
      "Write",
    ]);
    await review(page, "bunny");
  }),
);

test(
  "the form's values reach the job, survive a reload, run again, and make commands that work",
  withPage(async (page, service) => {
    await page.getByLabel("Mesh", { exact: true }).selectOption("sample:cube");
    await field(page, "Resolution").fill("6");
    await page.getByLabel(".binvox").check();
    await page.getByText("More options").click();
    await field(page, "Bounds").fill("-1, -1, -1, 2, 2, 0.5");
    await run(page);
    await resultOf(page).getByText("6 × 6 × 3").waitFor();
    await page.reload();
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      follow(page, "voxelize.binvox"),
    ]);
    const voxels = readFileSync(await download.path(), "latin1");
    assert.match(voxels, /^#binvox 1\ndim 6 6 6/);

    await page.getByText("As a command").click();
    await review(page, "commands");
    const [command, curl] = await page.locator("pre").allTextContents();
    const cwd = scratchFolder();
    execSync(command, { cwd, env: { ...process.env, PATH: dirname(program) } });
    assert.equal(readFileSync(join(cwd, "voxelize.binvox"), "latin1"), voxels);
    const { id } = JSON.parse(execSync(`${curl} -s`));
    assert.deepEqual((await service.job(id, 60)).result.summary.dims, [6, 6, 3]);

    await field(page, "Resolution").fill("12");
    await run(page);
    await resultOf(page).getByText("12 × 12 × 6").waitFor();
  }),
);

test(
  "the queue is live, and jobs are cancelled there or in their own view",
  withPage(async (page, service) => {
    await follow(page, "Jobs");
    await page.getByText("Start one under Run").waitFor();
    const ids = [await service.submit(longJob()), await service.submit(longJob())];
    await page.locator(`progress[data-job="${ids[0]}"]:not([value="0"])`).waitFor();
    await review(page, "queue");
    await press(page, "Cancel");
    assert.equal((await service.job(ids[1], 60)).state, "cancelled");
    await page.goto(`${service.url}#/jobs/${ids[0]}`);
    await resultOf(page).getByRole("button", { name: "Cancel" }).click();
    await page.getByText("This job was cancelled.").waitFor();
  }),
);

test(
  "a change in the queue keeps the keyboard's place",
  withPage(async (page, service) => {
    await service.run(smallJob());
    await follow(page, "Jobs");
    await page.getByRole("heading", { name: "Jobs", exact: true }).waitFor();
    await page.getByRole("link", { name: "voxelize sample:cube" }).waitFor();
    await page.evaluate(() => document.querySelector("td a").focus());
    await service.run(smallJob({}, { inputs: { mesh: "sample:gear" } }));
    await page.getByRole("link", { name: "voxelize sample:gear" }).waitFor();
    assert.equal(await page.evaluate("document.activeElement.text"), "voxelize sample:cube");
  }),
);

test(
  "errors are shown beside their field, and names stay text",
  withPage(
    async (page) => {
      const name = "<img src=x onerror=alert(1)>.obj";
      await drop(page, [name, `${triangle}f 1 2 9\n`]);
      await page.getByRole("alert").getByText(`${name}, line 5`).waitFor();
      await run(page);
      await resultOf(page).getByText(`${name}, line 5`).waitFor();
      assert.equal(await page.locator("img[src=x]").count(), 0);
      await page.getByText("More options").click();
      await field(page, "Bounds").fill("1,2,x");
      await run(page);
      const bounds = page.locator(".field", { has: field(page, "Bounds") });
      await bounds.getByText("bounds must be a list of 6 numbers").waitFor();
      await review(page, "errors");
    },
    { expected: /status of 400/ },
  ),
);

test(
  "a service with a token asks for it",
  withPage(
    async (page) => {
      await page.getByLabel("Token").fill("sesame");
      await review(page, "sign-in");
      await press(page, "Sign in");
      await run(page);
      assert.ok((await drawn(page)).covered > 0);
    },
    { token: "sesame", expected: /status of 401/ },
  ),
);

test(
  "the page says when the service is gone, and recovers",
  withPage(
    async (page, service) => {
      await run(page);
      await isDone(page);
      await service.stop();
      const notice = page.locator("#status").getByText("The service cannot be reached");
      await notice.waitFor();
      await follow(page, "Jobs");
      await page.getByRole("alert").waitFor();
      await review(page, "unreachable");
      const again = await startService({ data: service.data, port: new URL(service.url).port });
      await notice.waitFor({ state: "detached" });
      await page.getByRole("link", { name: /voxelize/ }).waitFor();
      await again.stop();
    },
    { expected: /net::ERR_/ },
  ),
);

test("workers are listed", async () => {
  const nats = await startNats();
  await withPage(
    async (page, service) => {
      const worker = await startWorker(nats, service, "<i>bench-1");
      await page.getByRole("region", { name: "Workers" }).getByText("<i>bench-1").waitFor();
      await run(page);
      await isDone(page);
      await stop(worker);
    },
    { flags: ["--nats", nats.url] },
  )();
});

test(
  "the API reference has every operation",
  withPage(async (page, service) => {
    await follow(page, "API");
    await page.getByText("POST /api/v1/jobs", { exact: true }).click();
    await page.getByText("Response 202").first().waitFor();
    const { paths } = await service.json("/openapi.json");
    const count = Object.values(paths).flatMap(Object.keys).length;
    assert.equal(await page.locator(".operation").count(), count);
    await review(page, "api");
  }),
);
