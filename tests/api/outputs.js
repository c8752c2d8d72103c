// Output files, read back by NumPy and Pillow.

import assert from "node:assert/strict";
import test from "node:test";
import { python, result, scratchFile } from "../support/program.js";

const readBoth = `
grid = np.load(sys.argv[1])
head, data = open(sys.argv[2], "rb").read().split(b"\\ndata\\n", 1)
lines = [line.split() for line in head.decode().splitlines()]
side = int(lines[1][1])
pairs = np.frombuffer(data, np.uint8)
cube = np.repeat(pairs[::2], pairs[1::2]).reshape(side, side, side).transpose(0, 2, 1)
padded = np.pad(grid, [(0, side - n) for n in grid.shape])
answer = dict(shape=grid.shape, type=str(grid.dtype), voxels=int(grid.sum()), lines=lines,
              same=bool((cube == padded).all()), shortest=int(pairs[1::2].min()),
              first=np.argwhere(grid)[0].tolist(), last=np.argwhere(grid)[-1].tolist())`;

function written(...words) {
  const [npy, binvox] = [scratchFile("a.npy"), scratchFile("a.BINVOX")];
  const { summary } = result("voxelize", ...words, "-o", npy, "-o", binvox);
  return { summary, read: python(readBoth, npy, binvox) };
}

test("npy and binvox hold the same grid, in the frame of the summary", () => {
  for (const [sample, resolution] of [
    ["cube", 1],
    ["cube", 64],
    ["gear", 67],
    ["knot", 203],
  ]) {
    const { summary, read } = written(`sample:${sample}`, "--resolution", resolution);
    assert.deepEqual(
      [read.shape, read.type, read.voxels, read.same],
      [summary.dims, "bool", summary.voxels, true],
    );
    assert.ok(read.shortest > 0);
    assert.deepEqual(
      read.lines.map(([word]) => word),
      ["#binvox", "dim", "translate", "scale"],
    );
    assert.deepEqual(read.lines[2].slice(1).map(Number), summary.origin);
    assert.equal(Number(read.lines[3][1]), summary.voxel_size * resolution);
  }
});

test("an array is indexed by x, y and z", () => {
  const dots = scratchFile("dots.obj", "v 1.5 2.5 3.5\nv 70.5 9.5 66.5\nf 1 1 1\nf 2 2 2\n");
  const { read } = written(dots, "--bounds", "0,0,0,80,20,70", "--voxel-size", 1);
  assert.deepEqual(
    [read.first, read.last, read.voxels, read.same],
    [[1, 2, 3], [70, 9, 66], 2, true],
  );
});

const readPicture = `
from PIL import Image
pixels = np.asarray(Image.open(sys.argv[1]).convert("RGB")).astype(int)
model = pixels[..., 2] - pixels[..., 0] > 20
rows, columns = np.nonzero(model)
answer = dict(size=model.shape, box=[int(f(a)) for a in (rows, columns) for f in (np.min, np.max)],
              top=int(pixels[150, 360, 1]), left=int(pixels[450, 220, 1]),
              right=int(pixels[420, 580, 1]))`;

test("a picture is framed, and a cube's three faces are lit apart, at any resolution", () => {
  for (const resolution of [1, 300, 4096]) {
    const file = scratchFile("a.png");
    result("voxelize", "sample:cube", "--mode", "surface", "--resolution", resolution, "-o", file);
    const { size, box, top, left, right } = python(readPicture, file);
    assert.deepEqual(size, [720, 720]);
    assert.ok(box[0] > 5 && box[1] < 715 && box[2] > 5 && box[3] < 715 && box[3] - box[2] > 600);
    assert.ok(top > left + 20 && left > right + 20, `${[top, left, right]}`);
  }
});
