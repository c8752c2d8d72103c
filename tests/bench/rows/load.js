import { result, scratchFile } from "../../support/program.js";
import { buildAdapter, ms, runAdapter, speedupVerdict, times } from "../measure.js";
import { mesh, readObj } from "../meshes.js";

const lines = ({ vertices, triangles }) =>
  `${[...vertices, ...triangles.map((corners) => [3, ...corners])].map((row) => row.join(" ")).join("\n")}\n`;

const plyHeader = ({ vertices, triangles }, encoding) =>
  `ply\nformat ${encoding} 1.0\nelement vertex ${vertices.length}\n` +
  "property float x\nproperty float y\nproperty float z\n" +
  `element face ${triangles.length}\nproperty list uchar int vertex_indices\nend_header\n`;

function binaryPly(shape) {
  const faces = Buffer.alloc(13 * shape.triangles.length, 3);
  shape.triangles.forEach((corners, t) => {
    for (let i = 0; i < 3; i++) faces.writeInt32LE(corners[i], 13 * t + 1 + 4 * i);
  });
  const points = Buffer.from(new Float32Array(shape.vertices.flat()).buffer);
  return Buffer.concat([Buffer.from(plyHeader(shape, "binary_little_endian")), points, faces]);
}

function binaryStl({ vertices, triangles }) {
  const bytes = Buffer.alloc(84 + 50 * triangles.length);
  bytes.writeUInt32LE(triangles.length, 80);
  triangles.forEach((corners, t) => {
    for (let i = 0; i < 9; i++)
      bytes.writeFloatLE(vertices[corners[Math.floor(i / 3)]][i % 3], 96 + 50 * t + 4 * i);
  });
  return bytes;
}

const writers = {
  OBJ: (_, path) => path,
  "binary STL": (shape) => scratchFile("a.stl", binaryStl(shape)),
  "binary PLY": (shape) => scratchFile("a.ply", binaryPly(shape)),
  "text PLY": (shape) => scratchFile("a.ply", plyHeader(shape, "ascii") + lines(shape)),
  OFF: (shape) =>
    scratchFile(
      "a.off",
      `OFF\n${shape.vertices.length} ${shape.triangles.length} 0\n${lines(shape)}`,
    ),
};

// A process loads only once, so each repeat is a fresh one, with its pages still to be touched.
const ourLoad = (path) =>
  Math.min(...Array.from({ length: 7 }, () => result("inspect", path).timings.load.median_s));

export async function* run() {
  const assimp = buildAdapter("assimp_load.c", "-lassimp");
  const meshes = ["part", "scan", "million"]
    .map(mesh)
    .map((entry) => ({ ...entry, shape: readObj(entry.path) }));
  const verdicts = [];
  const rows = Object.entries(writers).map(([format, write]) => {
    const ratios = [];
    const cells = meshes.map(({ name, path, shape }) => {
      const file = write(shape, path);
      const [ours, theirs] = [ourLoad(file), runAdapter(assimp, file).load.seconds];
      ratios.push(theirs / ours);
      return [name, `${ms(ours)} / ${ms(theirs)} = ${times(theirs / ours)}`];
    });
    verdicts.push(`- ${format}. ${speedupVerdict(ratios, 10)}`);
    return { format, ...Object.fromEntries(cells) };
  });
  yield { title: "Loading and welding: meshmark / Assimp", rows, verdict: verdicts.join("\n") };
}
