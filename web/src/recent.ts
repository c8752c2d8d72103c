import type { Job } from "./api";
import { type Child, el } from "./dom";
import { jobTitle } from "./format";

export function recentJobs(jobs: Job[], shown: string | undefined): Child[] {
  const items = jobs.map((job) =>
    el(
      "li",
      {},
      el(
        "a",
        { href: `#/jobs/${job.id}`, ariaCurrent: job.id === shown ? "page" : null },
        el("small", {}, job.id),
        el("span", { className: "name" }, jobTitle(job)),
        el("span", { className: `state ${job.state}` }, job.state),
      ),
    ),
  );
  return [
    el("h3", {}, "Recent jobs"),
    items.length ? el("ul", {}, ...items) : el("p", { className: "help" }, "None yet."),
  ];
}
