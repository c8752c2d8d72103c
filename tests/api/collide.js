// `collide`, as a user runs it.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
  assertRefused,
  meshmark,
  needsData,
  python,
  result,
  scratchFile,
  testData,
} from "../support/program.js";
import { withService } from "../support/service.js";

const near = (actual, expected, tolerance) =>
  assert.ok(Math.abs(actual - expected) <= tolerance, `${actual} is not ${expected}`);

// An OBJ of named boxes, each [x0, y0, z0, x1, y1, z1].
function boxes(parts) {
  const faces = ["8 6 5 7", "4 3 1 2", "8 7 3 4", "6 2 1 5", "8 4 2 6", "7 5 1 3"];
  const lines = Object.entries(parts).flatMap(([name, box]) => [
    `o ${name}`,
    ...[0, 1, 2, 3, 4, 5, 6, 7].map(
      (i) => `v ${[0, 1, 2].map((k) => box[k + 3 * ((i >> k) & 1)]).join(" ")}`,
    ),
    ...faces.map((face) => `f ${face.replace(/\d/g, "-$&")}`),
  ]);
  return scratchFile("boxes.obj", `${lines.join("\n")}\n`);
}

const assembly = boxes({
  floor: [0, 0, -1, 20, 9, 0],
  block: [2, 2, 0, 3, 3, 1],
  "wall <east>": [11, 0, 0, 12, 9, 5],
});
const lift = scratchFile("lift.csv", "t,x,y,z\n10,0,0,0\n11,0,0,1\n13,16,0,1\n");
const removal = ["collide", assembly, "--part", "block", "--path", lift, "--relative"];
const stretches = ({ contacts }) => contacts.map(({ state, part }) => `${state} ${part}`);
const jam = ["collide", "sample:socket", "sample:peg", "--path", "sample:jam"];

test("a part of an assembly names what it hits", () => {
  for (const method of ["bvh", "naive"]) {
    const { summary, verify } = result(...removal, "--method", method, "--verify");
    assert.deepEqual(stretches(summary), ["touching floor", "intersecting wall <east>"]);
    assert.deepEqual([summary.first_contact_t, summary.colliding_poses, verify.ok], [10, 1, true]);
    near(summary.contacts[1].point[0], 11, 1e-4);
  }
  near(result(...removal, "--allow-touching").summary.first_contact_t, 12, 1e-4);
  assert.equal(
    result(...removal, "--allow-touching", "--motion", "discrete").summary.collides,
    false,
  );
  const { summary, verify } = result(...removal, "--method", "voxel", "--verify");
  assert.deepEqual(stretches(summary), ["intersecting floor", "intersecting wall <east>"]);
  assert.equal(verify.ok, true);
});

test("a slide along one part ends in a crash into another", () => {
  const slide = scratchFile("slide.csv", "x;y;z\n0;0;0\n8,5;1;0\n");
  const job = ["collide", assembly, "--part", "block", "--path", slide, "--allow-touching"];
  const { summary } = result(...job);
  assert.deepEqual(stretches(summary), ["touching floor", "intersecting wall <east>"]);
  near(summary.first_contact_t, 8 / 8.5, 1e-4);
});

test("the table has a row a pose, with the closest points in the world", () => {
  const table = scratchFile("poses.csv");
  result(...removal, "-o", table);
  const rows = readFileSync(table, "utf8")
    .trim()
    .split("\n")
    .map((line) => line.split(","));
  assert.deepEqual(
    rows.map((row) => row.slice(0, 4).join()),
    ["index,t,state,distance", "0,10,touching,0", "1,11,clear,1", "2,13,clear,1"],
  );
  assert.deepEqual([rows[3][6], rows[3][9]], ["0", "1"]);
  near(rows[3][4], 18.5, 0.5);
});

test("--fail-on-contact sets the exit status, and still writes", () => {
  const [chart, picture] = [scratchFile("chart.svg"), scratchFile("contact.png")];
  assert.equal(meshmark(...jam).status, 0);
  assert.equal(meshmark(...jam, "--fail-on-contact", "-o", chart, "-o", picture).status, 3);
  const read = `import xml.etree.ElementTree as E\nanswer = "".join(E.parse(sys.argv[1]).getroot().itertext())`;
  assert.match(python(read, chart), /it collides.*intersecting, from.*first contact/s);
  assert.equal(readFileSync(picture).toString("latin1", 1, 4), "PNG");
  const pull = [...jam.slice(0, -1), "sample:pull", "--fail-on-contact"];
  near(result(...pull).summary.min_clearance, 0.02, 0.0003);
  assert.equal(meshmark(...pull, "--margin", 0.03).status, 3);
});

test("the chart of a long path stays small", () => {
  const lines = Array.from({ length: 30000 }, (_, i) => `${2 + 1.5 * Math.sin(i)},0.5,0.5`);
  const [path, chart] = [
    scratchFile("long.csv", `x,y,z\n${lines.join("\n")}`),
    scratchFile("c.svg"),
  ];
  result(
    "collide",
    "sample:cube",
    "sample:cube",
    "--path",
    path,
    "--motion",
    "discrete",
    "-o",
    chart,
  );
  assert.ok(readFileSync(chart).length < 100000);
});

test("a shape that blooms no longer fits through the ring", () => {
  const drop = ["collide", "sample:torus", "sample:bud", "--path", "sample:drop"];
  const voxels = [...drop, "--method", "voxel", "--resolution", 64];
  assert.equal(result(...voxels).summary.collides, false);
  const grid = scratchFile("overlap.npy");
  const { summary, verify } = result(
    ...voxels,
    "--morph-to",
    "sample:bloom",
    "-o",
    grid,
    "--verify",
  );
  assert.ok(summary.collides && verify.ok);
  assert.equal(python("answer = int(np.load(sys.argv[1]).sum())", grid), summary.colliding_voxels);
  near(summary.overlap_volume, summary.colliding_voxels * summary.voxel_size ** 3, 1e-12);
  assertRefused([...drop, "--morph-to", "sample:bloom"], /--method voxel/);
  assertRefused([...voxels, "--morph-to", "sample:cube"], /same faces/);
  assertRefused([...voxels, "--query", "distance"], /intersect only/);
});

test("mistakes are named", () => {
  assertRefused(["collide", assembly], /a moving mesh, or --part/);
  assertRefused(["collide", assembly, "--part", "lid"], /"lid".*floor, block, wall <east>/);
  assertRefused([...removal, "-o", scratchFile("grid.npy")], /--method voxel/);
  const back = scratchFile("back.txt", "1 0 0 0 0 0 0 1\n0 0 0 0 0 0 0 1\n");
  assertRefused([...jam.slice(0, -1), back], /back\.txt, line 2: the time goes backwards/);
});

test("meshes in different units need --units", needsData, () => {
  const names = ["instances.3mf", "nested-transforms.glb"];
  const job = ["collide", ...names.map((name) => join(testData, "formats", name))];
  assertRefused(job, /instances\.3mf is in mm but .*\.glb is in m: .*--units/);
  // The lower one is 20 mm high, and the upper one reaches 269 mm below its origin.
  job.push("--path", scratchFile("above.csv", "x (cm),y (cm),z (cm)\n0,0,100000\n"));
  near(result(...job, "--units", "mm").summary.min_clearance, 1e6 - 289, 3);
  near(result(...job, "--units", "m").summary.min_clearance, 1e3 - 0.289, 0.003);
});

test(
  "the service gives the same answer",
  withService(async (service) => {
    const inputs = { static: "sample:socket", moving: "sample:peg", path: "sample:jam" };
    const job = await service.run({ kind: "collide", inputs, outputs: ["clearance.svg"] });
    assert.equal(job.result.digest, result(...jam).digest);
    assert.deepEqual(job.artifacts.sort(), ["clearance.svg", "preview.png"]);
  }),
);
