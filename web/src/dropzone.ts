// Uploads what is dropped anywhere on the page, and shows what the mesh turned out to be.

import { artifactUrl, getJob, type Job, type StoredFile, submitJob, upload } from "./api";
import { el, errorNote, fill } from "./dom";
import { readable } from "./format";

async function inspect(file: StoredFile): Promise<Job> {
  const { id } = await submitJob({ kind: "inspect", inputs: { mesh: file.id } });
  for (;;) {
    const job = await getJob(id, 60);
    if (job.state !== "queued" && job.state !== "running") return job;
  }
}

function modelCard(file: StoredFile, job: Job): HTMLElement {
  if (!job.result) return errorNote(job.error ?? "The inspection was cancelled.");
  const { triangles, watertight } = job.result.summary;
  return el(
    "a",
    { className: "model", href: `#/jobs/${job.id}` },
    el("img", { src: artifactUrl(job, "preview.png"), alt: "", width: 64, height: 64 }),
    el(
      "span",
      {},
      el("strong", {}, file.name),
      el("small", {}, `${readable(triangles)} triangles, ${watertight ? "" : "not "}watertight`),
    ),
  );
}

async function receive(file: File, slot: HTMLElement, onFile: (file: StoredFile) => void) {
  const bar = el("progress", { value: 0, ariaLabel: `Uploading ${file.name}` });
  fill(slot, el("small", {}, file.name), bar);
  try {
    const stored = await upload(file, (fraction) => {
      bar.value = fraction;
    });
    onFile(stored);
    bar.removeAttribute("value");
    fill(slot, modelCard(stored, await inspect(stored)));
  } catch (error) {
    fill(slot, errorNote(error));
  }
}

export function dropzone(onFile: (file: StoredFile) => void): HTMLElement {
  const picker = el("input", { type: "file", multiple: true, className: "unseen" });
  const target = el(
    "label",
    { className: "drop" },
    picker,
    el("strong", {}, "Drop a mesh here"),
    el("small", {}, "or click to choose one"),
  );
  const received = el("div", { className: "received" });

  const take = async (files: File[]) => {
    fill(received);
    for (const file of files) await receive(file, received.appendChild(el("div")), onFile);
  };
  picker.onchange = () => {
    take([...(picker.files ?? [])]);
    picker.value = "";
  };
  window.ondragover = (event) => {
    event.preventDefault();
    target.classList.add("over");
  };
  window.ondragleave = () => target.classList.remove("over");
  window.ondrop = (event) => {
    event.preventDefault();
    target.classList.remove("over");
    take([...(event.dataTransfer?.files ?? [])]);
  };
  return el("section", { className: "card", ariaLabel: "Upload" }, target, received);
}
