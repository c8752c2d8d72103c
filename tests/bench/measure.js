// Timing meshmark and its peers. Each side's fastest repeat counts.

import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { result, scratchFile } from "../support/program.js";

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

// A job's result, with `seconds`: its fastest build + run.
export function timeJob(repeat, ...words) {
  const answer = result(...words, "--repeat", repeat);
  const { build, run } = answer.timings;
  return {
    ...answer,
    seconds: Math.min(...run.samples_s.map((time, i) => time + build.samples_s[i])),
  };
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
  const units = { ns: 1e-9, us: 1e-6, ms: 1e-3, s: 1 };
  const fastest = {};
  for (const row of JSON.parse(output).benchmarks) {
    const seconds = row.real_time * units[row.time_unit];
    if (!(fastest[row.run_name]?.seconds < seconds)) fastest[row.run_name] = { ...row, seconds };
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
