// Timing meshmark and its peers. Each side's fastest repeat counts.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { result, scratchFile, scratchFolder } from "../support/program.js";

const figures = (value) => Number(value.toPrecision(3)).toLocaleString("en");
export const ms = (seconds) => `${figures(seconds * 1e3)} ms`;
export const times = (ratio) => `${figures(ratio)}x`;
export const mebibytes = (bytes) => `${figures(bytes / 2 ** 20)} MiB`;

export const geometricMean = (values) =>
  Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);
export const quantile = (values, share) =>
  [...values].sort((a, b) => a - b)[Math.floor(share * (values.length - 1))];

export const verdict = (isMet, text) => `${isMet ? "Met" : "NOT MET"}: ${text}.`;

export function speedupVerdict(ratios, target) {
  const [mean, least] = [geometricMean(ratios), Math.min(...ratios)];
  const text = `geometric mean ${times(mean)}, least ${times(least)}, target ${target}x`;
  return verdict(mean >= target && least >= 1, text);
}

const data = scratchFolder();

// Times a job as a sweep of one case, which also holds it to its reference. Gives the result of its
// fastest sample, with `seconds`: the fastest build + run. The budget grows with `effort`.
export function timeJob(effort, ...words) {
  const settings = ["--budget", 2 + effort / 10, "--precision", 1, "--data", data];
  let [timed] = result("bench", ...words, ...settings).cases;
  if (timed.status === "cut_off")
    [timed] = result("bench", ...words, "--budget", 120, "--precision", 100, "--data", data).cases;
  assert.ok(timed.correct || timed.verify.approximate, `wrong answer: ${words.join(" ")}`);
  return { ...timed.result, seconds: timed.fastest_s };
}

// The fastest of several calls, by the wall clock.
export function timeCall(repeat, call) {
  const once = () => {
    const start = performance.now();
    call();
    return (performance.now() - start) / 1e3;
  };
  return Math.min(...Array.from({ length: repeat }, once));
}

export const peerSource = (name) => fileURLToPath(new URL(`peers/${name}`, import.meta.url));

// Runs an adapter, which prints Google Benchmark JSON. Gives its fastest row of each name, with
// `seconds`.
export function runAdapter(command, ...words) {
  const output = execFileSync(command, words.map(String), { encoding: "utf8" });
  const { benchmarks } = JSON.parse(output);
  const fastest = {};
  for (const { name, samples_s } of result(
    "record",
    scratchFile("peer.json", output),
    "--data",
    data,
  ).points) {
    const seconds = Math.min(...samples_s);
    fastest[name] = {
      ...benchmarks.filter((row) => row.run_name === name)[samples_s.indexOf(seconds)],
      seconds,
    };
  }
  return fastest;
}

// Compiles an adapter in C or C++, and returns the program. Peers from conda-forge are found too.
export function buildAdapter(name, ...flags) {
  const [program, peers] = [scratchFile("adapter"), process.env.MESHMARK_PEERS];
  const search = ["-idirafter", `${peers}/include`, `-L${peers}/lib`, `-Wl,-rpath,${peers}/lib`];
  const words = ["-O3", "-march=native", "-DNDEBUG", peerSource(name), "-o", program];
  execFileSync(name.endsWith(".c") ? "cc" : "c++", [...words, ...search, ...flags], {
    stdio: "inherit",
  });
  return program;
}

export const runPythonAdapter = (name, ...words) =>
  runAdapter(`${process.env.MESHMARK_PEERS}/bin/python`, "-B", peerSource(name), ...words);
