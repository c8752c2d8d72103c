// One job: its progress, and then its picture, figures, timings and history.

import { artifactUrl, cancelJob, chartUrl, type Job, type Result, type Values } from "./api";
import { type Child, el, errorNote } from "./dom";
import { bytes, jobTitle, readable, seconds, title } from "./format";

function facts(heading: string, values: Values): Child[] {
  const rows = Object.entries(values).flatMap(([name, value]) => [
    el("dt", {}, title(name)),
    el("dd", {}, name === "dims" && Array.isArray(value) ? value.join(" × ") : readable(value)),
  ]);
  return [el("h3", {}, heading), el("dl", {}, ...rows)];
}

function timings(result: Result): Child[] {
  const phases = Object.entries(result.timings);
  const longest = Math.max(...phases.map(([, timing]) => timing.median_s));
  const rows = phases.map(([name, { median_s }]) =>
    el(
      "tr",
      {},
      el("th", { scope: "row" }, title(name)),
      el("td", {}, el("progress", { max: longest, value: median_s, ariaHidden: "true" })),
      el("td", {}, seconds(median_s)),
    ),
  );
  return [
    el("h3", {}, "Timings"),
    el("table", { className: "timings" }, el("tbody", {}, ...rows)),
    el("p", { className: "help" }, `Peak memory ${bytes(result.peak_memory_bytes)}`),
  ];
}

function finished(job: Job, result: Result): Child[] {
  const notes = job.disturbed
    ? [...result.warnings, "Other work ran beside this job, so its timings may be high."]
    : result.warnings;
  const downloads = job.artifacts.map((name) =>
    el("a", { className: "button", href: artifactUrl(job, name), download: name }, name),
  );
  return [
    el(
      "div",
      { className: "answer" },
      el("img", { className: "picture", src: artifactUrl(job, "preview.png"), alt: "The result" }),
      el(
        "div",
        {},
        ...facts("Summary", result.summary),
        ...(result.verify ? facts("Compared with the reference", result.verify) : []),
        ...timings(result),
        ...notes.map((note) => el("p", { className: "warning" }, note)),
        el("h3", {}, "Download"),
        el("p", { className: "downloads" }, ...downloads),
      ),
    ),
    el("h3", {}, "Runs of this benchmark"),
    el("img", { className: "chart", src: chartUrl(job), alt: "The time of each run, in order" }),
  ];
}

function underWay(job: Job): HTMLElement {
  const cancel = el("button", { type: "button" }, "Cancel");
  cancel.onclick = () => cancelJob(job.id).catch((error) => cancel.after(errorNote(error)));
  return el(
    "div",
    { className: "waiting" },
    el("progress", { id: "progress", value: job.progress, ariaLabel: "Progress" }),
    el("p", { id: "phase" }, job.phase ?? "waiting for its turn"),
    cancel,
  );
}

export function jobView(job: Job): Child[] {
  const heading = el(
    "h2",
    {},
    el("span", {}, jobTitle(job)),
    el("span", { className: `state ${job.state}` }, job.state),
  );
  if (job.result) return [heading, ...finished(job, job.result)];
  if (job.state === "failed") return [heading, errorNote(job.error)];
  if (job.state === "cancelled") return [heading, el("p", {}, "This job was cancelled.")];
  return [heading, underWay(job)];
}

export function welcome(): HTMLElement {
  return el(
    "div",
    { className: "waiting" },
    el("img", { src: "icon.svg", alt: "", width: 72, height: 72 }),
    el("h2", {}, "Drop a mesh, and press Run"),
    el("p", {}, "No file at hand? A sample is chosen already."),
  );
}
