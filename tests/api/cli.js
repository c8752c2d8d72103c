import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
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
import { triangle, until, withService } from "../support/service.js";

const cube = ["voxelize", "sample:cube", "--mode", "surface"];

test("a result has every parameter, a digest and four phases", () => {
  const { params, summary, digest, timings, peak_memory_bytes } = result(
    ...cube,
    "--resolution=8",
    "--repeat",
    3,
    "--threads",
    2,
  );
  assert.equal(summary.voxels, 296);
  assert.deepEqual([params.method, params.threads, params.voxel_size], ["columns", 2, null]);
  assert.match(digest, /^[0-9a-f]{16}$/);
  assert.ok(peak_memory_bytes > 0);
  assert.deepEqual(
    Object.entries(timings).map(([phase, timing]) => [phase, timing.samples_s.length]),
    [
      ["load", 1],
      ["build", 3],
      ["run", 3],
      ["write", 1],
    ],
  );
  assert.equal(timings.run.median_s, [...timings.run.samples_s].sort((a, b) => a - b)[1]);
});

test("help, version and the summary are readable", () => {
  assert.match(meshmark("--help").stdout, /voxelize +Turn a mesh/);
  assert.match(meshmark("voxelize", "--help").stdout, /--voxel-size X[\s\S]*columns\|overlap/);
  assert.match(meshmark("--version").stdout, /^meshmark \d/);
  assert.match(meshmark(...cube, "--resolution", 8).stdout, /voxels +296/);
});

test("the grid follows its parameters", () => {
  const bar = scratchFile("bar.obj", "v 1 2 3\nv 1.7 2.3 3\nv 1 2.3 3\nf 1 2 3\n");
  const grid = (...words) => result("voxelize", bar, ...words).summary;
  assert.deepEqual(grid("--resolution", 7).dims, [7, 3, 1]);
  assert.deepEqual(grid("--voxel-size", 0.1).dims, [7, 3, 1]);
  assert.deepEqual(grid("--voxel-size", 0.25, "--padding", 2).dims, [7, 6, 5]);
  assert.deepEqual(grid("--voxel-size", 0.25, "--padding", 2).origin, [0.5, 1.5, 2.5]);
  assert.deepEqual(grid("--bounds", "-4,0,0,4,4,4", "--resolution", 8).origin, [-4, 0, 0]);
  const centred = grid("--cube", "--resolution", 9, "--padding", 1);
  assert.deepEqual(centred.dims, [9, 9, 9]);
  assert.deepEqual(
    centred.origin.map((value) => value.toFixed(9)),
    ["0.900000000", "1.700000000", "2.550000000"],
  );
});

test("a flat square is one full layer", () => {
  const square = scratchFile("square.obj", "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\n");
  const { dims, voxels } = result("voxelize", square, "--resolution", 16).summary;
  assert.deepEqual([dims, voxels], [[16, 16, 1], 256]);
});

test("a part at map coordinates gives the voxels that it gives at the origin", () => {
  const corners = [
    [0, 0, 0],
    [1, 0.103, 0.2],
    [0.301, 0.9, 0.1],
    [0.4, 0.307, 0.811],
  ];
  const digestAt = (x, y) => {
    const lines = corners.map((p) => `v ${(p[0] + x).toFixed(3)} ${(p[1] + y).toFixed(3)} ${p[2]}`);
    const text = `${lines.join("\n")}\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 3 1 4\n`;
    return result("voxelize", scratchFile("part.obj", text)).digest;
  };
  assert.equal(digestAt(500000, 4000000), digestAt(0, 0));
});

test("--verify passes columns, and counts what raster misses", () => {
  const knot = ["voxelize", "sample:knot", "--mode", "surface", "--resolution", 64];
  const exact = result(...knot, "--method", "overlap").summary.voxels;
  const { verify } = result(...knot, "--verify");
  assert.deepEqual([verify.ok, verify.missed, verify.expected], [true, 0, exact]);
  const raster = result(...knot, "--verify", "--method", "raster");
  assert.equal(raster.verify.missed, exact - raster.summary.voxels);
  assert.match(raster.warnings[0], new RegExp(`missed ${raster.verify.missed} of`));
});

test("bad usage ends with status 2 and names the cause", () => {
  assertRefused(["frobnicate"], /unknown command "frobnicate"/);
  assertRefused(["voxelize"], /needs <mesh>/);
  assertRefused(["voxelize", "absent.obj"], /absent.obj: cannot open/);
  assertRefused(["voxelize", "sample:cow"], /sample:knot/);
  assertRefused([...cube, "--resolutoin", 8], /--resolutoin/);
  assertRefused([...cube, "--resolution"], /--resolution needs a value/);
  for (const value of [0, 8193, 1.5, "many", "nan"])
    assertRefused([...cube, "--resolution", value], /--resolution must be a whole number/);
  assertRefused([...cube, "--method", "magic"], /columns, overlap, raster/);
  assertRefused([...cube, "--bounds", "1,2,3"], /--bounds must be a list of 6/);
  assertRefused([...cube, "--bounds", "1,1,1,0,2,2"], /x runs from 1 to 0/);
  assertRefused([...cube, "--resolution", 8, "--voxel-size", 1], /not both/);
  assertRefused([...cube, "--voxel-size", 1e-9], /limit is 8192/);
  assertRefused([...cube, "-o", "grid.xyz"], /\.npy, \.binvox/);
  assertRefused([...cube, "-o", join(scratchFile("absent"), "a.npy")], /No such file/);
});

test("an output that is too large is refused, and what was there stays", () => {
  const file = scratchFile("grid.npy", "precious");
  assertRefused([...cube, "--resolution", 8192, "-o", file], /too large.*512 GiB/);
  assert.equal(readFileSync(file, "utf8"), "precious");
  assert.deepEqual(readdirSync(dirname(file)), ["grid.npy"]);
  const sixteen = Array.from({ length: 16 }, (_, i) => ["-o", `${file}${i}.npy`]).flat();
  assertRefused(
    [...cube, "--resolution", 8192, "--padding", 1024, "--max-output", 1e9, ...sixteen],
    /for the disk/,
  );
});

test("a job keeps to its memory limit", () => {
  const { status, stderr } = meshmark(...cube, "--resolution", 4096, "--max-memory", 20);
  assert.equal(status, 1);
  assert.match(stderr, /memory limit of 20 MiB/);
});

test("a terminal gets a progress bar", () => {
  const command = `"$MESHMARK" voxelize sample:knot --mode surface --method overlap --repeat 12`;
  const env = { ...process.env, MESHMARK: program };
  const { stdout } = spawnSync("script", ["-qec", command, "/dev/null"], { encoding: "utf8", env });
  assert.match(stdout, /\[#+ *\] +\d+%/);
});

test("Ctrl-C leaves no file behind", async () => {
  const file = scratchFile("grid.npy");
  const child = spawn(program, [...cube, "--method", "overlap", "--repeat", "10000", "-o", file]);
  await until(() => readdirSync(dirname(file)).length > 0);
  child.kill("SIGINT");
  assert.deepEqual(await once(child, "exit"), [null, "SIGINT"]);
  assert.deepEqual(readdirSync(dirname(file)), []);
});

test(
  "--server gives the same answer and files, and the same errors",
  withService(
    async (service) => {
      const mesh = scratchFile("a b&c.obj", triangle);
      const [here, there] = [scratchFile("a.binvox"), scratchFile("a.binvox")];
      const remote = ["--server", service.url, "--token", "sesame"];
      assert.equal(
        result("voxelize", mesh, "-o", there, "--label", "v1", ...remote).digest,
        result("voxelize", mesh, "-o", here).digest,
      );
      assert.deepEqual(readFileSync(there), readFileSync(here));
      const [job] = (await service.json("/jobs")).items;
      assert.deepEqual([job.label, job.sources.mesh.name], ["v1", "a b&c.obj"]);
      assertRefused(["inspect", scratchFile("bad.obj", "v 1\n"), ...remote], /bad.obj, line 1/);
      assertRefused(["inspect", mesh, "--server", service.url], /needs its token/);
    },
    { token: "sesame" },
  ),
);

test("public files have their known counts and boxes", needsData, () => {
  const known = JSON.parse(readFileSync(join(testData, "expected.json"), "utf8"));
  for (const [name, expected] of Object.entries(known)) {
    const { summary, verify } = result("inspect", join(testData, name), "--verify");
    assert.deepEqual([summary.triangles, verify.ok], [expected.triangles, true], name);
    const [got, wanted] = [summary, expected].map((box) => [...box.min, ...box.max]);
    const tolerance = 1e-6 * Math.max(...wanted.map(Math.abs));
    assert.ok(
      got.every((value, i) => Math.abs(value - wanted[i]) <= tolerance),
      name,
    );
  }
});
