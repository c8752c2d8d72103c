// Every mode of `voxelize`, through the command line.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";
import {
  assertRefused,
  needsData,
  python,
  result,
  scratchFile,
  testData,
} from "../support/program.js";

const modes = [["solid"], ["thin"], ["interior"], ["sdf"], ["sdf", "--band", 2]];
const voxelize = (...words) => result("voxelize", ...words);

const cubeSides = ["1 2 4 3", "5 7 8 6", "1 5 6 2", "3 4 8 7", "1 3 7 5", "2 6 8 4"];
function cubeFile(sides, [x, y] = [0, 0], height = 1) {
  const corners = [...Array(8).keys()].map(
    (i) => `v ${x + (i >> 2)} ${y + ((i >> 1) & 1)} ${(i & 1) * height}`,
  );
  return scratchFile("a.obj", [...corners, ...sides.map((side) => `f ${side}`)].join("\n"));
}

test("solid is the default, and fills a cube whose faces are repeated in reverse", () => {
  const reversed = cubeSides.map((side) => [...side].reverse().join(""));
  const { params, summary } = voxelize(cubeFile([...cubeSides, ...reversed]), "--resolution", 8);
  assert.deepEqual([params.mode, summary.voxels], ["solid", 512]);
});

test("a flat square sets one whole layer", () => {
  for (const mode of ["solid", "surface", "thin"]) {
    const { summary } = voxelize(cubeFile([cubeSides[4]]), "--resolution", 16, "--mode", mode);
    assert.deepEqual([summary.dims, summary.voxels], [[16, 16, 1], 256]);
  }
});

test("each mode verifies, and has one digest on any threads, instruction set and site", () => {
  const open = cubeSides.slice(2);
  for (const mode of modes) {
    const words = ["--resolution", 70, "--padding", 3, "--mode", ...mode];
    assert.equal(
      voxelize(cubeFile(open), "--resolution", 20, "--mode", ...mode, "--verify").verify.ok,
      true,
    );
    for (const mesh of [cubeFile(open), "sample:gear"])
      assert.equal(
        voxelize(mesh, ...words, "--threads", 1, "--isa", "baseline").digest,
        voxelize(mesh, ...words, "--threads", 5).digest,
      );
    const [near, far] = [
      [0, 0],
      [500000, 4000000],
    ].map((site) => voxelize(cubeFile(open, site, 0.7), "--resolution", 30, "--mode", ...mode));
    assert.equal(near.digest, far.digest);
  }
});

test("quarter turns are made in order, before the grid is fitted", () => {
  const box = cubeFile(cubeSides, [1, 5], 3);
  const { summary } = voxelize(box, "--voxel-size", 1, "--rotate", "xz");
  assert.deepEqual(
    [summary.origin, summary.dims],
    [
      [0, 1, 5],
      [3, 1, 1],
    ],
  );
});

test("what cannot be done is refused by name", () => {
  const cube = ["voxelize", "sample:cube"];
  assertRefused([...cube, "--band", 3], /band is only for/);
  assertRefused([...cube, "--rotate", "xq"], /rotate must be/);
  assertRefused([...cube, "--mode", "sdf", "--resolution", 8192], /dense distance field/);
  assertRefused([...cube, "--mode", "sdf", "-o", scratchFile("a.vox")], /cannot hold distances/);
  assertRefused([...cube, "--slice", 256, "-o", scratchFile("a.slices.png")], /no slice 256/);
});

const overlap = `
def read(path):
    head, data = open(path, "rb").read().split(b"\\ndata\\n", 1)
    pairs = np.frombuffer(data, np.uint8)
    frame = [float(word) for line in head.splitlines()[2:4] for word in line.split()[1:]]
    return np.repeat(pairs[::2], pairs[1::2]), frame
(a, ours), (b, theirs) = read(sys.argv[1]), read(sys.argv[2])
answer = [bool((a & b).sum() / (a | b).sum() > 0.999), np.allclose(ours, theirs, 0, 1e-6)]`;

test("an interior agrees with a file that binvox wrote", needsData, () => {
  const [source, file] = [join(testData, "formats/binvox/ur5-tool"), scratchFile("a.binvox")];
  voxelize(`${source}.stl`, "--mode", "interior", "--resolution", 43, "-o", file);
  assert.deepEqual(python(overlap, file, `${source}.binvox`), [true, true]);
});

// The unit tests take the large ones. Checking a field checks the interior too, by its signs.
test("the other public meshes have the distances and signs of brute force", needsData, () => {
  const folders = ["formats", "formats/binvox", "assembly/alpha", "assembly/stick-in-box"];
  const files = folders
    .flatMap((folder) => readdirSync(join(testData, folder)).map((name) => join(folder, name)))
    .filter((name) => /\.(obj|stl|ply|off|glb|3mf)$/.test(name) && !name.includes("extra-element"));
  assert.ok(files.length > 20);
  for (const name of files) {
    const job = [join(testData, name), "--mode", "sdf", "--resolution", 11, "--verify"];
    assert.equal(voxelize(...job).verify.ok, true, name);
  }
});

// A streak would be a line of voxels that differ from all four beside them.
const streaks = `
grid = np.pad(np.load(sys.argv[1]), 1)
answer = 0
for axis in range(3):
    beside = [np.roll(grid, step, other) for other in range(3) if other != axis for step in (-1, 1)]
    alone = (grid != beside).all(0)
    answer += int(np.all([np.roll(alone, step, axis) for step in range(4)], 0).sum())`;

test("open meshes are filled, with no streaks", needsData, () => {
  for (const name of ["stanford-bunny.obj", "teapot.obj"]) {
    const [job, file] = [
      [join(testData, "meshes", name), "--resolution", 128],
      scratchFile("a.npy"),
    ];
    const { voxels } = voxelize(...job, "-o", file).summary;
    assert.ok(voxels > 5 * voxelize(...job, "--mode", "surface").summary.voxels);
    assert.equal(python(streaks, file), 0);
  }
});

test("inspect lists each part's name once, up to a limit", () => {
  const groups = (count) => Array.from({ length: 300 }, (_, i) => `g p${i % count}\nf 1 2 3`);
  const inspect = (count) =>
    result(
      "inspect",
      scratchFile("a.obj", ["v 0 0 0\nv 1 0 0\nv 0 1 0", ...groups(count)].join("\n")),
    ).summary;
  assert.deepEqual([inspect(2).parts, inspect(2).more_parts], [["p0", "p1"], undefined]);
  assert.deepEqual([inspect(300).parts.length, inspect(300).more_parts], [100, true]);
});
