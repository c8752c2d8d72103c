// Puts the page together, and keeps it in step with the address and with the service's events.

import {
  getJob,
  type JobEvent,
  listFiles,
  listJobs,
  listKinds,
  listWorkers,
  openEvents,
} from "./api";
import { type Child, el, errorNote, fill } from "./dom";
import { dropzone } from "./dropzone";
import { jobForm } from "./form";
import { recentJobs } from "./recent";
import { jobView, welcome } from "./result";
import { workerList } from "./workers";

const shownJob = () => /^#\/jobs\/(.+)$/.exec(location.hash)?.[1];

// One request at a time; a call that comes meanwhile is served by one more afterwards.
function refresher(target: Element, load: () => Promise<Child[]>): () => void {
  let busy = false;
  let stale = false;
  return async () => {
    stale = true;
    if (busy) return;
    busy = true;
    while (stale) {
      stale = false;
      fill(target, ...(await load().catch((error) => [errorNote(error)])));
    }
    busy = false;
  };
}

function showProgress(event: JobEvent): void {
  const bar = document.querySelector<HTMLProgressElement>("#progress");
  const phase = document.querySelector("#phase");
  if (bar) bar.value = event.progress;
  if (phase) phase.textContent = event.phase ?? "";
}

export async function workbench(status: Element): Promise<Child[]> {
  const [kinds, files] = await Promise.all([listKinds(), listFiles()]);
  const form = jobForm(kinds, files, (id) => {
    location.hash = `#/jobs/${id}`;
  });
  const view = el("section", { className: "card view", ariaLabel: "Result" }, welcome());
  const recent = el("nav", { className: "card recent", ariaLabel: "Recent jobs" });
  const workers = el("section", { className: "card recent", ariaLabel: "Workers" });

  const refreshWorkers = refresher(workers, async () =>
    workerList(await listWorkers().catch(() => [])),
  );
  refreshWorkers();
  setInterval(() => document.hidden || refreshWorkers(), 3000);
  const refreshView = refresher(view, async () => {
    const id = shownJob();
    return id ? jobView(await getJob(id)) : [welcome()];
  });
  const refreshRecent = refresher(recent, async () => recentJobs(await listJobs(8), shownJob()));
  const refresh = () => {
    refreshView();
    refreshRecent();
  };
  window.onhashchange = refresh;

  const running = new Set<string>();
  const events = openEvents();
  events.onopen = () => {
    status.textContent = "";
    refresh();
  };
  events.onerror = () => {
    status.textContent = "The service cannot be reached. Trying again…";
  };
  events.onmessage = (message) => {
    const event: JobEvent = JSON.parse(message.data);
    if (!event.id) return; // a sweep's
    const isShown = event.id === shownJob();
    if (event.state === "running" && running.has(event.id)) {
      if (isShown) showProgress(event);
      return;
    }
    running[event.state === "running" ? "add" : "delete"](event.id);
    refreshRecent();
    if (isShown) refreshView();
  };
  return [
    el("div", { className: "side" }, dropzone(form.addFile), form.element),
    el("div", { className: "side" }, view, recent, workers),
  ];
}
