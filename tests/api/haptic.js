// `haptic`, as a user runs it.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { assertRefused, python, result, scratchFile } from "../support/program.js";
import { withService } from "../support/service.js";

const near = (actual, expected, tolerance) =>
  assert.ok(Math.abs(actual - expected) <= tolerance, `${actual} is not ${expected}`);

function box(low, high) {
  const corner = (i) => `v ${low.map((_, k) => ((i >> k) & 1 ? high : low)[k]).join(" ")}\n`;
  const faces = "f 1 3 4 2\nf 5 6 8 7\nf 1 2 6 5\nf 3 7 8 4\nf 1 5 7 3\nf 2 4 8 6\n";
  return scratchFile("box.obj", [0, 1, 2, 3, 4, 5, 6, 7].map(corner).join("") + faces);
}

function replay(...words) {
  const file = scratchFile("frames.csv");
  const made = result(...words, "-o", file);
  const [header, ...lines] = readFileSync(file, "utf8").trim().split("\n");
  const row = (line) => line.split(",").map((cell, i) => [header.split(",")[i], Number(cell)]);
  return { ...made, header, rows: lines.map((line) => Object.fromEntries(row(line))) };
}

// A 20 mm cube, pressed 2 mm past first contact with a plate, in a unit of so many millimetres.
function pressing(unit, size) {
  const scaled = (...values) => values.map((value) => value / size);
  const [start, end] = scaled(5, 0.5 - 2);
  const path = scratchFile(
    "hand.csv",
    `t,x,y,z\n7,0,0,${start}\n7.25,0,0,${end}\n7.5,0,0,${end}\n`,
  );
  const plate = box(scaled(-40, -40, -5), scaled(40, 40, 0));
  const cube = box(scaled(-10, -10, 0), scaled(10, 10, 20));
  return ["haptic", plate, cube, "--path", path, "--voxel-size", 0.5 / size, "--units", unit];
}

const press = ["haptic", "sample:plate", "sample:ball", "--path", "sample:press"];

test("forces are in newtons in any unit", () => {
  for (const [unit, size] of Object.entries({ mm: 1, m: 1000, in: 25.4 })) {
    const { summary, header, rows } = replay(...pressing(unit, size));
    assert.equal(header, "t,x,y,z,qx,qy,qz,qw,fx,fy,fz,tx,ty,tz,contacts,lookups,frame_us");
    assert.deepEqual([summary.frames, rows.length, rows[0].t, rows[500].t], [501, 501, 7, 7.5]);
    near(summary.contact_offset * size, 0.5, 1e-9);
    near(rows[500].z * size, 0.5, 0.01);
    near(rows[500].fz, 2, 0.02);
    near(summary.peak_force, 2, 0.02);
    near(summary.mean_lookups, rows.reduce((sum, row) => sum + row.lookups, 0) / 501, 1e-6);
    assert.ok(summary.frame_us_p50 <= summary.frame_us_p999 && summary.points_at_1khz > 0);
  }
});

test("rate, stiffness, max-force, points and grip", () => {
  const job = pressing("mm", 1);
  const { summary } = result(...job, "--rate", 100, "--stiffness", 300, "--points", 5000);
  assert.deepEqual([summary.frames, summary.points], [51, 5000]);
  near(summary.peak_force, 0.6, 0.01);
  near(result(...job, "--max-force", 1).summary.peak_force, 1, 1e-9);
  assert.ok(result(...job, "--rate", 1e6, "--points", 100).summary.missed_deadlines > 0);
  // Held 20 mm past its edge, the cube tips about that edge.
  const last = replay(...job, "--grip", "30,0,0").rows.at(-1);
  near(last.ty, 0.02 * last.fz, 0.001 * last.fz);
});

test("a tool that cannot keep up, and a voxel that is coarse for it, are warned of", () => {
  const cube = box([-0.02, -0.02, 0], [0.02, 0.02, 0.04]);
  const drop = (side, height) => {
    const path = scratchFile("drop.csv", `t,x,y,z\n0,0,0,${height}\n0.01,0,0,-0.002\n`);
    return ["haptic", box([-side, -side, -0.01], [side, side, 0]), cube, "--path", path];
  };
  const fast = [...drop(0.1, 0.05), "--voxel-size", 0.001];
  assert.deepEqual(result(...fast).warnings, []);
  assert.match(result(...fast, "--method", "vps99").warnings[0], /behind the hand/);
  assert.match(result(...drop(10, 3)).warnings[0], /coarse for this tool/);
});

test("the samples work with every method, and pass --verify", () => {
  const slide = [...press.slice(0, -1), "sample:slide"];
  const peg = ["haptic", "sample:socket", "sample:peg", "--path", "sample:insert", "--units", "cm"];
  for (const method of ["sdf", "vps06", "vps99"])
    for (const job of [press, slide, peg]) {
      const settings = ["--method", method, "--points", 5000, "--verify"];
      const { summary, verify, warnings, rows } = replay(...job, ...settings);
      assert.deepEqual(warnings, []);
      assert.ok(verify.ok && summary.peak_force > 1 && summary.peak_force < 5);
      assert.deepEqual([rows[0].fy, rows.at(-1).fy], [0, 0]);
      near(Math.min(...rows.map((row) => row.y)), summary.contact_offset, summary.voxel_size);
    }
});

test("the digest leaves out threads, times and the voxmap's shape", () => {
  assert.equal(result(...press, "--threads", 1).digest, result(...press, "--repeat", 2).digest);
  const [narrow, wide] = [4, 16].map((branching) =>
    result(...pressing("mm", 1), "--method", "vps99", "--branching", branching),
  );
  assert.equal(narrow.digest, wide.digest);
  assert.notEqual(narrow.summary.voxmap_bytes, wide.summary.voxmap_bytes);
  assert.equal(result(...pressing("mm", 1), "--method", "vps06", "--level", 0).digest, wide.digest);
});

test("charts and the picture", () => {
  const [charts, picture] = [scratchFile("charts.svg"), scratchFile("peak.png")];
  result(...press, "-o", charts, "-o", picture);
  const titles = python(
    "import xml.etree.ElementTree as tree\n" +
      "answer = [panel[0].text for panel in tree.parse(sys.argv[1]).findall('{*}g/{*}svg')]",
    charts,
  );
  assert.deepEqual(titles, ["Force on the hand", "Torque on the hand", "Contacts", "Frame time"]);
  assert.equal(readFileSync(picture).toString("latin1", 1, 4), "PNG");
});

test("bad input is named", () => {
  const long = box([0, 0, 0], [120, 10, 10]);
  assertRefused(["haptic", "sample:plate", long], /120 long.*--units/);
  assertRefused(["haptic", "sample:sphere", "sample:ball"], /starts deep in collision/);
  assertRefused([...press, "--branching", 6], /2, 4, 8 or 16/);
  assertRefused([...press, "--voxel-size", 1], /smaller than a voxel/);
  assertRefused([...press, "--method", "vps06", "--point-memory", 0.01], /point_memory/);
  const slow = scratchFile("slow.csv", "t,x,y,z\n0,0,1,0\n1e9,0,2,0\n");
  assertRefused([...press.slice(0, -1), slow], /times are in seconds/);
});

test(
  "the service gives the same answer",
  withService(async (service) => {
    const inputs = { static: "sample:plate", tool: "sample:ball", path: "sample:press" };
    const job = await service.run({ kind: "haptic", inputs, outputs: ["forces.svg"] });
    assert.equal(job.result.digest, result(...press).digest);
    assert.deepEqual(job.artifacts.sort(), ["forces.svg", "preview.png"]);
  }),
);
