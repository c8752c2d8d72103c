import { result, scratchFile } from "../../support/program.js";
import {
  buildAdapter,
  ms,
  runAdapter,
  runPythonAdapter,
  speedupVerdict,
  timeCall,
  timeJob,
  times,
} from "../measure.js";
import { allMeshes } from "../meshes.js";

// `timePeer` takes the mesh's path, and that of our own field.
function compare(title, peer, target, words, timePeer) {
  const ratios = [];
  const rows = allMeshes().map(({ name, path }) => {
    const [job, file] = [["voxelize", path, "--mode", "sdf", ...words], scratchFile("field.npy")];
    const whole = timeCall(2, () => result(...job, "-o", file));
    const [ours, theirs] = [timeJob(3, ...job), timePeer(path, file)];
    ratios.push(theirs.seconds / ours.seconds);
    return {
      mesh: name,
      meshmark: ms(ours.seconds),
      [peer]: ms(theirs.seconds),
      ratio: times(ratios.at(-1)),
      ...("difference" in theirs && { "most apart, voxels": theirs.difference.toPrecision(1) }),
      "whole command, to .npy": ms(whole),
    };
  });
  return { title, rows, verdict: speedupVerdict(ratios, target) };
}

export async function* run() {
  const openvdb = buildAdapter("openvdb_band.cpp", "-std=c++17", "-lopenvdb", "-ltbb");
  yield compare(
    "Distance field at 256, band of 3",
    "OpenVDB",
    5,
    ["--band", 3],
    (path) => runAdapter(openvdb, path, 256, 3).band,
  );
  yield compare(
    "Dense distance field at 128",
    "Open3D",
    20,
    ["--resolution", 128],
    (path, ours) => runPythonAdapter("open3d_distance.py", path, 128, ours).dense,
  );
}
