// The live queue, and lists of jobs.

import { get, hasEnded, list, send } from "../api";
import {
  actions,
  badge,
  button,
  type Child,
  card,
  el,
  help,
  link,
  linkButton,
  table,
} from "../dom";
import { jobTitle, seconds, when } from "../format";
import { live, onProgress, type Visit } from "../live";
import type { Job, Page, Progress } from "../types";
import { workerList } from "./workers";

export function progressBar(job: Job): HTMLElement {
  const bar = el("progress", { value: job.progress, ariaLabel: `Progress of job ${job.id}` });
  bar.dataset.job = job.id;
  return bar;
}

export const cancelButton = (job: Job) =>
  button("Cancel", () => send("POST", `/jobs/${job.id}/cancel`));

// Moves the bars, and tells of the events that change more than a bar.
export function followJobs(signal: AbortSignal): (event?: Progress) => boolean {
  onProgress(signal, ({ id, progress }) => {
    for (const bar of document.querySelectorAll<HTMLProgressElement>(`progress[data-job="${id}"]`))
      bar.value = progress;
  });
  return (event) =>
    !event || (event.id !== undefined && !(event.state === "running" && event.progress > 0));
}

function jobTable(jobs: Job[]): HTMLElement {
  const took = ({ result }: Job) =>
    result &&
    seconds(Object.values(result.timings).reduce((sum, { median_s }) => sum + median_s, 0));
  const rows = jobs.map((job) => [
    job.id,
    link(`#/jobs/${job.id}`, jobTitle(job)),
    job.state === "running" ? progressBar(job) : badge(job.state),
    hasEnded(job.state) ? took(job) : cancelButton(job),
    when(job.created_at),
  ]);
  return table(["Id", "Job", "State", "Time", "Submitted"], rows);
}

export function recentJobs(signal: AbortSignal): Promise<HTMLElement> {
  return live(card(), signal, followJobs(signal), async () => {
    const jobs = await list<Job>("/jobs?limit=6");
    return jobs.length ? [el("h3", {}, link("#/jobs", "Recent jobs")), jobTable(jobs)] : [];
  });
}

export async function queueView({ query, signal }: Visit): Promise<Child[]> {
  const [state, cursor] = [query.get("state") ?? "", query.get("cursor") ?? ""];
  const filters = ["", "running", "queued", "done", "failed"].map((name) =>
    el(
      "a",
      {
        className: "button",
        href: `#/jobs?state=${name}`,
        ariaCurrent: name === state ? "true" : null,
      },
      name || "all",
    ),
  );
  const jobs = await live(el("div"), signal, followJobs(signal), async () => {
    const { items, next } = await get<Page<Job>>(
      `/jobs?${new URLSearchParams({ limit: "50", cursor, ...(state && { state }) })}`,
    );
    if (items.length === 0) return [help(`No ${state} jobs. Start one under Run.`)];
    return [
      jobTable(items),
      next && actions(linkButton(`#/jobs?state=${state}&cursor=${next}`, "Older jobs")),
    ];
  });
  return [card(el("h2", {}, "Jobs"), actions(...filters), jobs), workerList(signal)];
}
