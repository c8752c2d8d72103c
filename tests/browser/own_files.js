// A newcomer's own files, dropped together.

import assert from "node:assert/strict";
import test from "node:test";
import { drawn, drop, field, follow, press, review, withPage } from "../support/browser.js";

function cube([x, y, z], side) {
  const corners = Array.from(
    { length: 8 },
    (_, i) => `v ${x + side * (i & 1)} ${y + side * ((i >> 1) & 1)} ${z + side * (i >> 2)}\n`,
  );
  return `${corners.join("")}f 1 3 4 2\nf 5 6 8 7\nf 1 2 6 5\nf 3 7 8 4\nf 1 5 7 3\nf 2 4 8 6\n`;
}

const wall = ["wall.obj", cube([4500000, 5400000, 0], 10)];
const block = ["block.obj", cube([4499980, 5400002, 2], 6)];
const mesh = (file) => ({ type: "mesh", file });

async function dropAll(page, ...files) {
  await drop(page, ...files);
  for (const [name] of files) await page.locator(".model").getByText(name).waitFor();
}

async function run(page, service) {
  const form = await page.locator("form").elementHandle();
  await press(page, /^Run( again)?$/);
  await page.waitForFunction((old) => !old.isConnected, form);
  const id = /jobs\/(\d+)/.exec(page.url())[1];
  const job = await service.job(id, 60);
  assert.equal(job.state, "done", job.error);
  await page.getByRole("link", { name: "preview.png" }).waitFor();
  return job;
}

test(
  "a scene finds the meshes that it names, and a 2D scene its job",
  withPage(async (page, service) => {
    const objects = [mesh("parts/Wall.obj"), mesh("block.obj")];
    await dropAll(page, wall, ["room.json", JSON.stringify({ objects })]);
    await field(page, "block.obj").and(page.locator(":invalid")).waitFor();
    await dropAll(page, block);
    await field(page, "block.obj").and(page.locator(":valid")).waitFor();
    await review(page, "links");
    const { kind, sources } = await run(page, service);
    assert.deepEqual(
      [kind, sources["scene:parts/Wall.obj"].name, sources["scene:block.obj"].name],
      ["render", "wall.obj", "block.obj"],
    );

    const bodies = [
      {
        velocity: [0, 7],
        vertices: [
          [0, 0],
          [1, 0],
          [0, 1],
        ],
      },
    ];
    await dropAll(page, ["flat.json", JSON.stringify({ bodies })]);
    assert.equal((await run(page, service)).result.summary.bodies, 1);
    await field(page, "Time").fill("0.7");
    assert.ok((await drawn(page)).covered > 10_000, "a thrown body stays in sight");

    await follow(page, "Benchmarks");
    await page.getByText("None yet").waitFor();
    assert.equal(await field(page, "Model").locator(":checked").textContent(), "block.obj");
  }),
);

test(
  "two meshes and a path make a collision, which opens in sight and shows its voxels",
  withPage(async (page, service) => {
    await page.setViewportSize({ width: 1280, height: 700 });
    await dropAll(page, wall, block, ["move.csv", "t,x,y,z\n10,0,0,0\n14,44,0,0\n"]);
    const { y, height } = await page.getByRole("button", { name: /^Run$/ }).boundingBox();
    assert.ok(y + height <= 700, "Run is in sight, though the form is long");
    await page.evaluate("scrollTo(0, 500)");
    const { sources } = await run(page, service);
    assert.deepEqual(
      [sources.static.name, sources.moving.name, sources.path.name],
      ["wall.obj", "block.obj", "move.csv"],
    );
    assert.equal(await page.evaluate("scrollY"), 0);
    // The block is inside the wall, though it is clear at both poses.
    await field(page, "Time").fill("1.9");
    await page.getByText("11.9 s, between poses (at 10 s: clear by 14.0)").waitFor();

    await field(page, "Method").selectOption("voxel");
    await run(page, service);
    await page.getByText("The red voxels collide at").waitFor();
    await review(page, "voxel-collision");
    assert.ok((await drawn(page)).red > 200);
  }),
);

test(
  "a mesh far from the origin has readable bounds, and can be seen to be moved",
  withPage(async (page, service) => {
    const { id } = await service.upload(...wall);
    await page.goto(`${service.url}#/models/${id}`);
    await page.getByText("4500000, 5400000, 0").waitFor();
    await follow(page, "Move it along a path");
    await page.getByText("Add this pose").waitFor();
    assert.ok((await drawn(page)).covered > 10_000);
  }),
);
