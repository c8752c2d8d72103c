// Runs the benchmarks in rows/, or those named, and prints a Markdown table for each.
// A benchmark exports `run()`, an async generator of tables: { title, rows, verdict }.

import { readdirSync } from "node:fs";
import { cpus } from "node:os";

const all = readdirSync(new URL("rows", import.meta.url)).map((file) => file.replace(/\.js$/, ""));
const chosen = process.argv.length > 2 ? process.argv.slice(2) : all;
if (chosen.some((name) => !all.includes(name))) {
  console.error(`The benchmarks are: ${all.join(", ")}`);
  process.exit(2);
}

function print({ title, rows, verdict }) {
  const columns = Object.keys(rows[0]);
  const line = (cells) => console.log(`| ${cells.join(" | ")} |`);
  console.log(`\n## ${title}\n`);
  line(columns);
  line(columns.map(() => "---"));
  for (const row of rows) line(columns.map((column) => row[column]));
  if (verdict) console.log(`\n${verdict}`);
}

console.log(`${cpus().length} x ${cpus()[0].model}`);
for (const name of chosen) {
  const { run } = await import(`./rows/${name}.js`);
  for await (const table of run()) print(table);
}
