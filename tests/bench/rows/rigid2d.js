import { readFileSync } from "node:fs";
import { result, scratchFile } from "../../support/program.js";
import {
  buildAdapter,
  ms,
  runAdapter,
  speedupVerdict,
  timeJob,
  times,
  verdict,
} from "../measure.js";

const pileOf = (count) => ["rigid2d", "--bodies", count, "--static-share", 0, "--sleep", "off"];

function bodiesAfter(count, steps) {
  const file = scratchFile("pile.json");
  result(...pileOf(count), "--steps", steps, "-o", file);
  return JSON.parse(readFileSync(file, "utf8")).bodies;
}

// Both sides' piles are measured alike, as they stand at the end.
function judge(bodies) {
  const still = bodies.map((body) => ({ ...body, velocity: [0, 0], angular_velocity: 0 }));
  const scene = scratchFile("end.json", JSON.stringify({ bodies: still }));
  const wall = bodies.at(-2).vertices[0][0];
  return {
    depth: result("rigid2d", scene, "--steps", 0).summary.max_penetration,
    escaped: bodies.filter(({ position: [x, y] }) => Math.abs(x) > wall || y < 0).length,
  };
}

function peerPile(adapter, count) {
  const bodies = bodiesAfter(count, 0);
  const line = (body) =>
    [+body.static, body.position, body.angle, body.vertices.length, body.vertices]
      .flat(2)
      .join(" ");
  const [scene, ends] = [scratchFile("a.txt", bodies.map(line).join("\n")), scratchFile("b.txt")];
  const { seconds } = runAdapter(adapter, scene, ends, count > 1000 ? 1 : 3).pile;
  const poses = readFileSync(ends, "utf8")
    .trim()
    .split("\n")
    .map((row) => row.split(" ").map(Number));
  return {
    seconds,
    ...judge(poses.map(([x, y, angle], i) => ({ ...bodies[i], position: [x, y], angle }))),
  };
}

function piles() {
  const chipmunk = buildAdapter("chipmunk_pile.c", "-lchipmunk", "-lm");
  const ratios = [];
  let isSound = true;
  const rows = [1000, 10000].map((count) => {
    const { seconds } = timeJob(20, ...pileOf(count), "--threads", 1);
    const [ours, theirs] = [judge(bodiesAfter(count, 600)), peerPile(chipmunk, count)];
    ratios.push(theirs.seconds / seconds);
    isSound &&= ours.depth <= theirs.depth && ours.escaped === 0;
    return {
      bodies: count.toLocaleString("en"),
      meshmark: ms(seconds),
      Chipmunk: ms(theirs.seconds),
      ratio: times(ratios.at(-1)),
      "deepest overlap": `${ours.depth.toFixed(3)} / ${theirs.depth.toFixed(3)}`,
      escaped: `${ours.escaped} / ${theirs.escaped}`,
    };
  });
  const soundness = verdict(isSound, "overlap no deeper than the peer's, and no body escaping");
  const title = "2D piles, 600 steps without sleep on one thread: meshmark / Chipmunk";
  return { title, rows, verdict: `${speedupVerdict(ratios, 5.4)} ${soundness}` };
}

function rates() {
  const device = result("devices").devices.find((entry) => entry.default);
  const rows = [15, 100, 1000, 4000].map((count) => {
    const row = { bodies: count.toLocaleString("en") };
    for (const backend of device ? ["cpu", "opencl"] : ["cpu"])
      for (const method of ["grid", "all-pairs"]) {
        const how = ["--steps", 120, "--backend", backend, "--method", method];
        const { summary } = result(...pileOf(count), ...how);
        row[`${method}, ${backend}`] = Number(
          summary.steps_per_second.toPrecision(3),
        ).toLocaleString("en");
      }
    return row;
  });
  const title = "2D steps a second, over a pile's first 120 steps";
  return {
    title,
    rows,
    verdict: device
      ? `OpenCL ran on ${device.name} (${device.type}).`
      : "There is no OpenCL device.",
  };
}

export async function* run() {
  yield piles();
  yield rates();
}
