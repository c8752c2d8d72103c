// Runs the real program, for tests and benchmarks.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const program =
  process.env.MESHMARK_PROGRAM ?? fileURLToPath(new URL("../../build/meshmark", import.meta.url));

export const testData = process.env.MESHMARK_TEST_DATA;
export const needsData = { skip: !testData && "MESHMARK_TEST_DATA is not set" };

const scratchRoot = mkdtempSync(join(tmpdir(), "meshmark-test-"));
process.on("exit", () => rmSync(scratchRoot, { recursive: true, force: true }));

export const scratchFolder = () => mkdtempSync(join(scratchRoot, "x"));

export function scratchFile(name, content) {
  const path = join(scratchFolder(), name);
  if (content !== undefined) writeFileSync(path, content);
  return path;
}

export function meshmark(...words) {
  return spawnSync(program, words.map(String), { encoding: "utf8", maxBuffer: 1 << 28 });
}

// The result of a job that must succeed.
export function result(...words) {
  const { status, stdout, stderr } = meshmark(...words, "--json");
  assert.equal(status, 0, stderr);
  return JSON.parse(stdout);
}

export function assertRefused(words, message) {
  const { status, stdout, stderr } = meshmark(...words);
  assert.match(stderr, message);
  assert.deepEqual({ status, stdout }, { status: 2, stdout: "" });
}

// Debian's NumPy belongs to Debian's Python, which may not be the first on the PATH.
const pythonProgram = process.env.MESHMARK_PYTHON ?? "/usr/bin/python3";

// Runs a script that leaves its findings in `answer`.
export function python(script, ...words) {
  const whole = `import json, sys\nimport numpy as np\n${script}\nprint(json.dumps(answer))`;
  return JSON.parse(execFileSync(pythonProgram, ["-c", whole, ...words], { encoding: "utf8" }));
}
