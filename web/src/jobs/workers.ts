import { list } from "../api";
import { badge, el, fill, link, table } from "../dom";
import type { Worker } from "../types";

// Empty, and so not shown, while there are none.
export function workerList(signal: AbortSignal): HTMLElement {
  const section = el("section", { className: "card", ariaLabel: "Workers" });
  const refresh = async () => {
    const workers = await list<Worker>("/workers").catch(() => []);
    const rows = workers.map(({ name, machine, job }) => [
      name,
      machine,
      job ? link(`#/jobs/${job}`, `job ${job}`) : badge("idle"),
    ]);
    fill(
      section,
      ...(rows.length ? [el("h3", {}, "Workers"), table(["Name", "Machine", "Doing"], rows)] : []),
    );
    setTimeout(() => signal.aborted || refresh(), 3000);
  };
  refresh();
  return section;
}
