// `meshmark binvox`.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";
import {
  assertRefused,
  meshmark,
  needsData,
  program,
  result,
  scratchFile,
  testData,
} from "../support/program.js";

const wedge = "v 0 0 0\nv 4 0 0\nv 0 2 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 3 1 4\n";

function read(file) {
  const bytes = readFileSync(file);
  const start = bytes.indexOf("\ndata\n") + 6;
  const [, dim, translate, scale] = bytes
    .toString("latin1", 0, start)
    .split("\n")
    .map((line) => line.split(" ").slice(1).map(Number));
  const voxels = [];
  for (let i = start; i < bytes.length; i += 2) voxels.push(...Array(bytes[i + 1]).fill(bytes[i]));
  return { dim, translate, scale, voxels };
}

function binvox(...flags) {
  const model = scratchFile("my.model.obj", wedge);
  assert.equal(meshmark("binvox", ...flags, model).status, 0);
  return read(model.replace(/obj$/, "binvox"));
}

function voxelized(...words) {
  const file = scratchFile("a.binvox");
  result("voxelize", scratchFile("a.obj", wedge), "--resolution", 16, ...words, "-o", file);
  return read(file);
}

test("flags translate to the same job", () => {
  assert.deepEqual(binvox("-d", 16, "-c", "-pb"), voxelized("--mode", "interior"));
  assert.deepEqual(binvox("-e", "-d", 16, "-cb"), voxelized("--mode", "surface", "--cube"));
  assert.deepEqual(binvox("-d", 64, "-down", "-down", "-aw"), voxelized());
  assert.deepEqual(
    binvox("-d", 16, "-ri", "-bb", -1, -1, -1, 5, 5, 5),
    voxelized("--mode", "thin", "--bounds", "-1,-1,-1,5,5,5"),
  );
  assert.deepEqual(
    binvox("-d", 16, "-rotx", "-rotz").translate.map((value) => value + 0),
    [0, 0, 0],
  );
  assert.deepEqual(binvox("-d", 16, "-rotz").translate, [-2, 0, 0]);
});

test("-fit writes the model's box", () => {
  const [fitted, cube] = [binvox("-d", 16, "-fit"), binvox("-d", 16)];
  assert.deepEqual([fitted.dim, fitted.scale], [[16, 4, 8], [4]]);
  assert.deepEqual(
    fitted.voxels,
    cube.voxels.filter((_, i) => i % 16 < 8 && (i >> 4) % 16 < 4),
  );
});

test("under the name binvox it acts as binvox, and replaces no file", () => {
  const [link, model] = [scratchFile("binvox"), scratchFile("a.obj", wedge)];
  symlinkSync(program, link);
  for (const type of ["binvox", "binvox", "raw"])
    execFileSync(link, [model, "-d", "8", "-t", type]);
  assert.ok(["a.binvox", "a_1.binvox"].every((name) => existsSync(join(model, "..", name))));
  assert.deepEqual(
    [...readFileSync(join(model, "../a.raw"))],
    read(join(model, "../a.binvox")).voxels,
  );
});

test("what we lack is refused by name", () => {
  assertRefused(["binvox", "-t", "mira", "a.obj"], /"mira" is not supported/);
  assertRefused(["binvox", "-zz", "a.obj"], /"-zz"/);
  assertRefused(["binvox", "a.obj", "-bb", 1, 2], /-bb needs/);
  assertRefused(["binvox", "-d", "big", "a.obj"], /-d must be/);
});

test("it agrees with a file that binvox wrote", needsData, () => {
  const model = scratchFile(
    "tool.stl",
    readFileSync(join(testData, "formats/binvox/ur5-tool.stl")),
  );
  meshmark("binvox", "-d", 43, model);
  const [ours, theirs] = [
    join(model, "../tool.binvox"),
    join(testData, "formats/binvox/ur5-tool.binvox"),
  ].map(read);
  const count = (holds) => ours.voxels.filter((voxel, i) => holds(voxel, theirs.voxels[i])).length;
  assert.ok(count((a, b) => a && b) / count((a, b) => a || b) > 0.999);
});
