// The form that describes a job of any kind.

import { type Child, el, fill, options } from "../dom";
import type { JobRequest, Kind, StoredFile } from "../types";
import { fileOption, inputSelect, labelled, paramField, showError } from "./fields";
import { isShownOutput } from "./start";

export interface JobForm {
  element: HTMLFormElement;
  // Offers a newly uploaded file, and chooses it.
  addFile(file: StoredFile): void;
}

export interface FormPurpose {
  verb: string;
  // Fields of its own, in place of the outputs.
  extra?(kind: Kind): Child[];
  submit(job: JobRequest): Promise<void>;
}

function outputChoices(kind: Kind, chosen: string[]) {
  // Every job has a picture already.
  const formats = kind.outputs.filter(
    ({ extension }) => extension !== ".png" && !isShownOutput(extension),
  );
  const boxes = formats.map(({ extension }) =>
    el("input", {
      type: "checkbox",
      value: kind.name + extension,
      checked: chosen.some((name) => name.endsWith(extension)),
    }),
  );
  const labels = formats.map((format, i) =>
    el("label", { title: format.description }, boxes[i], format.extension),
  );
  return {
    element:
      formats.length > 0 &&
      el("fieldset", { className: "outputs" }, el("legend", {}, "Files to write"), ...labels),
    read: () => boxes.filter((box) => box.checked).map((box) => box.value),
  };
}

function kindFields(
  kind: Kind,
  files: StoredFile[],
  start: Partial<JobRequest>,
  purpose: FormPurpose,
) {
  const selects = kind.inputs.map((input) => inputSelect(input, files, start.inputs?.[input.name]));
  const params = kind.params.map((param) => ({
    param,
    ...paramField(param, start.params?.[param.name]),
  }));
  const shown = (advanced: boolean) =>
    params.filter(({ param }) => param.advanced === advanced).map(({ element }) => element);
  const outputs = outputChoices(kind, start.outputs ?? []);
  const elements = [
    ...selects.map((select, i) => labelled(select.name, select, kind.inputs[i]?.description ?? "")),
    ...shown(false),
    ...(purpose.extra?.(kind) ?? [outputs.element]),
    el("details", {}, el("summary", {}, "More options"), ...shown(true)),
  ];
  // The files that a scene names go along with it.
  const links = Object.entries(start.inputs ?? {}).filter(([name]) => name.includes(":"));
  const read = (): JobRequest => ({
    kind: kind.name,
    inputs: Object.fromEntries([
      ...selects.filter(({ value }) => value).map(({ name, value }) => [name, value]),
      ...(selects[0]?.value === start.inputs?.[selects[0]?.name ?? ""] ? links : []),
    ]),
    params: Object.fromEntries(
      params
        .map(({ param, read }) => [param.name, read()])
        .filter(([, value]) => value !== undefined),
    ),
    outputs: outputs.read(),
  });
  return { elements, read, selects };
}

// A table of numbers is a path or rays, and anything else the kind's first input.
function selectFor(file: StoredFile, selects: HTMLSelectElement[]) {
  const isTable = /\.(csv|tsv|txt|path|tum|npy)$/i.test(file.name);
  return selects.find(({ name }) => isTable === (name === "path" || name === "rays"));
}

export function jobForm(
  kinds: Kind[],
  files: StoredFile[],
  start: Partial<JobRequest>,
  purpose: FormPurpose,
): JobForm {
  const kindSelect = el("select", {}, ...options(kinds.map(({ name }) => name)));
  kindSelect.value = start.kind ?? kindSelect.value;
  const about = labelled("job", kindSelect, "");
  const body = el("div");
  const form = el(
    "form",
    { className: "card", ariaLabel: purpose.verb },
    about,
    body,
    el("button", { className: "primary" }, purpose.verb),
  );

  let fields: ReturnType<typeof kindFields> | undefined;
  const showKind = () => {
    const kind = kinds[kindSelect.selectedIndex];
    if (!kind) return;
    const carried = { inputs: { [kind.inputs[0]?.name ?? ""]: fields?.selects[0]?.value ?? "" } };
    fields = kindFields(kind, files, fields ? carried : start, purpose);
    if (about.lastChild) about.lastChild.textContent = kind.description;
    fill(body, ...fields.elements);
    showError(form);
  };
  kindSelect.onchange = showKind;
  showKind();

  // A browser cannot point at a bad field that is folded away.
  form.addEventListener(
    "invalid",
    () => form.querySelector("details")?.setAttribute("open", ""),
    true,
  );
  form.onsubmit = (event) => {
    event.preventDefault();
    showError(form);
    if (fields) purpose.submit(fields.read()).catch((error) => showError(form, error));
  };

  const addFile = (file: StoredFile) => {
    if (!files.some((known) => known.id === file.id)) {
      files.unshift(file);
      for (const group of body.querySelectorAll("optgroup:first-of-type"))
        group.prepend(fileOption(file));
    }
    const select = selectFor(file, fields?.selects ?? []);
    if (select) select.value = file.id;
  };
  return { element: form, addFile };
}
