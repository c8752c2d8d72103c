// Whole folders of meshes.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import {
  existsSync,
  mkdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import test from "node:test";
import {
  assertRefused,
  meshmark,
  program,
  python,
  result,
  scratchFolder,
} from "../support/program.js";
import { triangle, until } from "../support/service.js";

function folderOf(files) {
  const folder = scratchFolder();
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  return folder;
}

const wide = triangle.replace("v 1 0 0", "v 3 0 0");
const manifestIn = (out) => JSON.parse(readFileSync(join(out, "manifest.json"), "utf8"));
const statuses = (out) =>
  Object.fromEntries(manifestIn(out).files.map((file) => [file.input, file.status]));

test("a tree is mirrored, bad files are listed, and cubes stack", () => {
  const folder = folderOf({
    "a.obj": triangle,
    "deep/er/b c.OBJ": wide,
    "twin.obj": triangle,
    "twin.off": "OFF\n3 1 0\n0 0 0\n1 0 0\n0 5 0\n3 0 1 2\n",
    "deep/bad.stl": "",
    "notes.txt": "hello",
    "._a.obj": "\0",
  });
  symlinkSync(folder, join(folder, "deep/loop"));
  const out = join(folder, "out");
  const { status, stdout, stderr } = meshmark(
    "voxelize",
    folder,
    "--output-dir",
    out,
    "--format",
    "npy,binvox",
    "--cube",
    "--resolution",
    16,
  );
  assert.equal(status, 1);
  assert.match(stderr, /^failed: .*deep\/bad.stl: the file is empty\n$/);
  assert.match(stdout, /4 done, 0 skipped as up to date, 1 failed, 1 ignored/);

  const done = manifestIn(out).files.filter((file) => file.status === "done");
  assert.deepEqual(
    done.map((file) => file.outputs[0]),
    ["a.npy", "deep/er/b c.npy", "twin.obj.npy", "twin.off.npy"],
  );
  const alone = result(
    "voxelize",
    join(folder, done[1].input),
    "--cube",
    "--resolution",
    16,
  ).summary;
  for (const key of ["dims", "origin", "voxel_size"]) assert.deepEqual(done[1][key], alone[key]);
  const stack =
    "s = np.stack([np.load(f) for f in sys.argv[1:]])\nanswer = [s.shape, s.sum((1, 2, 3)).tolist()]";
  assert.deepEqual(python(stack, ...done.map((file) => join(out, file.outputs[0]))), [
    [4, 16, 16, 16],
    done.map((file) => file.voxels),
  ]);
});

test("a rerun skips only what has the same input, parameters and output", () => {
  const folder = folderOf({
    "a.obj": triangle,
    "b.obj": triangle,
    "c.obj": triangle,
    "d.obj": triangle,
  });
  const out = scratchFolder();
  const run = (...words) => {
    meshmark("voxelize", folder, "--output-dir", out, "--resolution", 8, ...words);
    return Object.values(statuses(out));
  };
  utimesSync(join(folder, "b.obj"), 1, 1);
  assert.deepEqual(run(), ["done", "done", "done", "done"]);
  const written = statSync(join(out, "a.npy")).ino;
  writeFileSync(join(folder, "b.obj"), wide); // of the same size and, below, the same date
  utimesSync(join(folder, "b.obj"), 1, 1);
  rmSync(join(out, "c.npy"));
  writeFileSync(join(folder, "d.obj"), "v 1");
  assert.deepEqual(run("--threads", 1), ["skipped", "done", "done", "failed"]);
  assert.equal(statSync(join(out, "a.npy")).ino, written);
  assert.ok(!existsSync(join(out, "d.npy")));
  assert.deepEqual(manifestIn(out).files[0].dims, [8, 8, 8]);
  assert.deepEqual(run("--padding", 1), ["done", "done", "done", "failed"]);
});

test("an interrupted run is resumed", async () => {
  const folder = folderOf(
    Object.fromEntries([..."abcdefghijkl"].map((name) => [`${name}.obj`, triangle])),
  );
  const out = scratchFolder();
  const words = [
    "voxelize",
    folder,
    "--output-dir",
    out,
    "--mode",
    "surface",
    "--threads",
    "1",
    "--resolution",
    "64",
  ];
  const child = spawn(program, [...words, "--method", "overlap", "--repeat", "500"]);
  await until(() => existsSync(join(out, "b.npy")));
  child.kill("SIGINT");
  await once(child, "exit");
  assert.deepEqual([statuses(out)["a.obj"], statuses(out)["l.obj"]], ["done", "pending"]);
  const { files } = result(...words, "--method", "overlap");
  assert.deepEqual([files[0].status, files.at(-1).status], ["skipped", "done"]);
});

test("bad usage is refused", () => {
  const [folder, out] = [folderOf({ "a.obj": triangle }), scratchFolder()];
  assertRefused(["voxelize", folder], /needs --output-dir/);
  assertRefused(["voxelize", folder, "--output-dir", out, "--format", "gif"], /\.gif/);
  assertRefused(["voxelize", out, "--output-dir", folder], /no mesh file/);
  assertRefused(["voxelize", join(folder, "a.obj"), "--output-dir", out], /is not one/);
});
