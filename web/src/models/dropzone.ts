// Uploads what is dropped anywhere on the page.

import { upload } from "../api";
import { el, errorNote, fill } from "../dom";
import type { StoredFile } from "../types";
import { inspection, mayBeMesh, modelTile } from "./inspection";

async function receive(file: File, slot: HTMLElement, onFile: (file: StoredFile) => void) {
  const bar = el("progress", { value: 0, ariaLabel: `Uploading ${file.name}` });
  fill(slot, el("small", {}, file.name), bar);
  try {
    const stored = await upload(file, (fraction) => {
      bar.value = fraction;
    });
    onFile(stored);
    bar.removeAttribute("value");
    fill(slot, ...modelTile(stored, mayBeMesh(stored) ? await inspection(stored) : undefined));
  } catch (error) {
    fill(slot, errorNote(error));
  }
}

// Each upload gets a place in `received`, which is under the drop zone unless it is given.
export function dropzone(
  signal: AbortSignal,
  onFile: (file: StoredFile) => void,
  received?: HTMLElement,
): HTMLElement {
  const picker = el("input", { type: "file", multiple: true, className: "unseen" });
  const target = el(
    "label",
    { className: "drop" },
    picker,
    el("strong", {}, "Drop a mesh here"),
    el("small", {}, "or click to choose files"),
  );
  const places = received ?? el("div", { className: "received" });

  const take = async (files: File[]) => {
    const slots = files.map(({ name }) => el("div", {}, el("small", {}, `${name} is waiting`)));
    places.prepend(...slots);
    for (const [i, file] of files.entries()) await receive(file, slots[i] ?? places, onFile);
  };
  picker.onchange = () => {
    take([...(picker.files ?? [])]);
    picker.value = "";
  };
  const onDrag = (event: DragEvent) => {
    event.preventDefault();
    target.classList.toggle("over", event.type === "dragover");
    if (event.type === "drop") take([...(event.dataTransfer?.files ?? [])]);
  };
  for (const type of ["dragover", "dragleave", "drop"] as const)
    addEventListener(type, onDrag, { signal });
  return el("section", { className: "card", ariaLabel: "Upload" }, target, !received && places);
}
