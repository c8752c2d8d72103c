import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";
import { drop, loadedWidth, withPage } from "../support/browser.js";
import { startNats, startWorker } from "../support/fleet.js";
import { needsData, result, testData } from "../support/program.js";
import { stop, triangle } from "../support/service.js";

const run = (page) => page.getByRole("button", { name: "Run" }).click();
const view = (page) => page.getByRole("region", { name: "Result" });

test(
  "drop the bunny, press Run, and see voxels, timings and a chart",
  needsData,
  withPage(async (page) => {
    const bunny = join(testData, "meshes/stanford-bunny.obj");
    await drop(page, "stanford-bunny.obj", readFileSync(bunny, "utf8"));
    await page.getByText("69,451 triangles, not watertight").waitFor();
    await run(page);
    const { voxels } = result("voxelize", bunny).summary;
    await view(page).getByText(voxels.toLocaleString("en")).waitFor();
    assert.equal(await loadedWidth(page.getByAltText("The result")), 720);
    assert.ok((await loadedWidth(page.getByAltText("The time of each run"))) > 0);
    assert.deepEqual(await page.getByRole("rowheader").allTextContents(), [
      "Load",
      "Build",
      "Run",
      "Write",
    ]);
  }),
);

test(
  "the form's values reach the job, whose view survives a reload",
  withPage(async (page) => {
    await page.getByLabel("Mesh", { exact: true }).selectOption("sample:cube");
    await page.getByLabel("Resolution").fill("6");
    await page.getByLabel(".binvox").check();
    await page.getByText("More options").click();
    await page.getByLabel("Bounds").fill("-1, -1, -1, 2, 2, 0.5");
    await run(page);
    await view(page).getByText("6 × 6 × 3").waitFor();
    await page.reload();
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      page.getByRole("link", { name: "voxelize.binvox" }).click(),
    ]);
    assert.match(readFileSync(await download.path(), "latin1"), /^#binvox 1\ndim 6 6 6/);
  }),
);

test(
  "progress shows, and Cancel ends the job",
  withPage(async (page) => {
    await page.getByLabel("Mode").selectOption("surface");
    await page.getByLabel("Method").selectOption("overlap");
    await page.getByText("More options").click();
    await page.getByLabel("Repeat").fill("2000");
    await run(page);
    await page.locator("#progress:not([value='0'])").waitFor();
    await page.getByRole("button", { name: "Cancel" }).click();
    await page.getByText("This job was cancelled.").waitFor();
  }),
);

test(
  "errors are shown, and names stay text",
  withPage(
    async (page) => {
      const name = "<img src=x onerror=alert(1)>.obj";
      await drop(page, name, `${triangle}f 1 2 9\n`);
      await page.getByRole("alert").getByText(`${name}, line 5`).waitFor();
      await run(page);
      await view(page).getByText(`${name}, line 5`).waitFor();
      assert.equal(await page.locator("img[src=x]").count(), 0);
      await page.getByText("More options").click();
      await page.getByLabel("Bounds").fill("1,2,x");
      await run(page);
      await page.getByText("bounds must be a list of 6 numbers").waitFor();
    },
    { expected: /status of 400/ },
  ),
);

test(
  "a service with a token asks for it",
  withPage(
    async (page) => {
      await page.getByLabel("Token").fill("sesame");
      await page.getByRole("button", { name: "Sign in" }).click();
      await run(page);
      assert.equal(await loadedWidth(page.getByAltText("The result")), 720);
    },
    { token: "sesame", expected: /status of 401/ },
  ),
);

test("workers are listed", async () => {
  const nats = await startNats();
  await withPage(
    async (page, service) => {
      const worker = await startWorker(nats, service, "<i>bench-1");
      await page.getByRole("region", { name: "Workers" }).getByText("<i>bench-1").waitFor();
      await run(page);
      assert.equal(await loadedWidth(page.getByAltText("The result")), 720);
      await stop(worker);
    },
    { flags: ["--nats", nats.url] },
  )();
});
