import { python, result, scratchFile } from "../../support/program.js";
import {
  buildAdapter,
  ms,
  runAdapter,
  speedupVerdict,
  timeJob,
  times,
  verdict,
} from "../measure.js";
import { allMeshes, mesh } from "../meshes.js";

const side = 1024;

const cameraRays = `
view = json.loads(sys.argv[2])
unit = lambda v: v / np.linalg.norm(v, axis=-1, keepdims=True)
forward = unit(np.subtract(view["look_at"], view["eye"]))
right = unit(np.cross(forward, view["up"]))
steps = (np.arange(${side}) + 0.5 - ${side} / 2) * 2 * np.tan(np.radians(view["fov"]) / 2) / ${side}
along = unit(forward + steps[None, :, None] * right - steps[:, None, None] * np.cross(right, forward))
rays = np.concatenate([np.broadcast_to(view["eye"], along.shape), along], -1)
answer = np.save(sys.argv[1], rays.reshape(-1, 6).astype("f4"))`;

// From anywhere in the model's box, in any direction.
const randomRays = `
box, random = json.loads(sys.argv[2]), np.random.default_rng(1)
origins = random.uniform(box["min"], box["max"], (${side * side}, 3))
answer = np.save(sys.argv[1], np.hstack([origins, random.normal(size=origins.shape)]).astype("f4"))`;

function raysFile(script, facts) {
  const file = scratchFile("rays.npy");
  python(script, file, JSON.stringify(facts));
  return file;
}

// The interior is seen from near one end, at a person's height; the others are framed.
function view(model) {
  if (model !== mesh("interior")) return [];
  const { min, max } = result("inspect", model.path).summary;
  const at = (...shares) => shares.map((share, i) => min[i] + share * (max[i] - min[i])).join();
  return ["--eye", at(0.2, 0.2, 0.52), "--look-at", at(0.8, 0.3, 0.47), "--fov", 70];
}

function depthImage(embree, model) {
  const size = ["--width", side, "--height", side];
  const ours = timeJob(9, "render", model.path, "--shade", "depth", ...size, ...view(model));
  const theirs = runAdapter(embree, model.path, raysFile(cameraRays, ours.params), side).embree;
  return { ours, theirs, hits: ours.summary.primary_hits };
}

function incoherent(embree, model) {
  const rays = raysFile(randomRays, result("inspect", model.path).summary);
  const ours = timeJob(5, "raycast", model.path, "--rays", rays);
  return { ours, theirs: runAdapter(embree, model.path, rays).embree, hits: ours.summary.hits };
}

function compare(title, target, measure) {
  const [ratios, sizes] = [[], []];
  const rows = allMeshes().map((model) => {
    const { ours, theirs, hits } = measure(model);
    const built = Math.min(...ours.timings.build.samples_s);
    ratios.push(theirs.seconds / ours.seconds);
    sizes.push(ours.summary.structure_bytes / model.triangles);
    return {
      mesh: `${model.name} (${model.triangles.toLocaleString("en")})`,
      "meshmark build + trace": `${ms(built)} + ${ms(ours.seconds - built)}`,
      "Embree build + trace": `${ms(theirs.build_s)} + ${ms(theirs.seconds - theirs.build_s)}`,
      "its quality, packet": theirs.setting,
      ratio: times(ratios.at(-1)),
      "its hits - ours": theirs.hits - hits,
      "bytes a triangle": sizes.at(-1).toFixed(0),
    };
  });
  const small = verdict(Math.max(...sizes) < 100, "under 100 bytes a triangle");
  return { title, rows, verdict: `${speedupVerdict(ratios, target)} ${small}` };
}

function methods() {
  const words = ["render", mesh("scan").path, "--shade", "depth", "--width", 512, "--height", 512];
  const rows = ["bvh8", "bvh", "kd-sah", "kd-median", "grid", "hash"].map((method) => {
    const { timings, summary } = timeJob(3, ...words, "--method", method);
    return {
      method,
      build: ms(Math.min(...timings.build.samples_s)),
      trace: ms(Math.min(...timings.run.samples_s)),
      "nodes a ray": summary.nodes_per_ray.toFixed(1),
      "tests a ray": summary.tests_per_ray.toFixed(1),
      "bytes a triangle": (summary.structure_bytes / summary.primitives).toFixed(0),
    };
  });
  return { title: `The structures, on a 512 x 512 depth image of ${mesh("scan").name}`, rows };
}

export async function* run() {
  const embree = buildAdapter("embree_rays.cpp", "-lembree4", "-pthread");
  yield compare(`A depth image of ${side} x ${side}`, 2, (model) => depthImage(embree, model));
  yield compare("A million incoherent rays", 1.3, (model) => incoherent(embree, model));
  yield methods();
}
