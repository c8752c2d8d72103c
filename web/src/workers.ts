import type { Worker } from "./api";
import { type Child, el } from "./dom";

export function workerList(workers: Worker[]): Child[] {
  const items = workers.map(({ name, machine, job }) =>
    el(
      "li",
      {},
      el(
        "a",
        job ? { href: `#/jobs/${job}` } : {},
        el("span", { className: "name" }, name, " ", el("small", {}, machine)),
        el("span", { className: job ? "state running" : "state" }, job ? `job ${job}` : "idle"),
      ),
    ),
  );
  return items.length ? [el("h3", {}, "Workers"), el("ul", {}, ...items)] : [];
}
