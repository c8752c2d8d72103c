// The form that starts a job of any kind.

import { type Input, type JobRequest, type Kind, type StoredFile, submitJob } from "./api";
import { el, errorNote, fill } from "./dom";
import { labelled, paramField } from "./fields";

export interface JobForm {
  element: HTMLElement;
  // Offers a newly uploaded file, and chooses it.
  addFile(file: StoredFile): void;
}

const fileOption = (file: StoredFile) => el("option", { value: file.id }, file.name);

function inputSelect(input: Input, files: StoredFile[], chosen: string | undefined) {
  const select = el(
    "select",
    { name: input.name },
    !input.required && el("option", { value: "" }, "none"),
    el("optgroup", { label: "Your files" }, ...files.map(fileOption)),
    el("optgroup", { label: "Samples" }, ...input.samples.map((name) => el("option", {}, name))),
  );
  if ([...select.options].some((option) => option.value === chosen)) select.value = chosen ?? "";
  return select;
}

function outputChoices(kind: Kind) {
  // Every job has a picture already.
  const formats = kind.outputs.filter((output) => output.extension !== ".png");
  const boxes = formats.map((format) =>
    el("input", { type: "checkbox", value: kind.name + format.extension }),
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

function kindFields(kind: Kind, files: StoredFile[], firstInput: string | undefined) {
  const inputs = kind.inputs.map((input, i) => ({
    input,
    select: inputSelect(input, files, i === 0 ? firstInput : undefined),
  }));
  const params = kind.params.map((param) => ({ param, ...paramField(param) }));
  const shown = (advanced: boolean) =>
    params.filter(({ param }) => param.advanced === advanced).map(({ element }) => element);
  const outputs = outputChoices(kind);
  const elements = [
    ...inputs.map(({ input, select }) => labelled(input.name, select, input.description)),
    ...shown(false),
    outputs.element,
    el("details", {}, el("summary", {}, "More options"), ...shown(true)),
  ];
  const read = (): JobRequest => ({
    kind: kind.name,
    inputs: Object.fromEntries(
      inputs.filter(({ select }) => select.value).map(({ select }) => [select.name, select.value]),
    ),
    params: Object.fromEntries(params.map(({ param, read }) => [param.name, read() ?? null])),
    outputs: outputs.read(),
  });
  return { elements, read, selects: inputs.map(({ select }) => select) };
}

export function jobForm(kinds: Kind[], files: StoredFile[], onJob: (id: string) => void): JobForm {
  const kindSelect = el("select", {}, ...kinds.map((kind) => el("option", {}, kind.name)));
  const body = el("div");
  const message = el("div");
  const form = el(
    "form",
    { className: "card" },
    labelled("job", kindSelect, ""),
    body,
    message,
    el("button", { className: "primary" }, "Run"),
  );

  let fields: ReturnType<typeof kindFields> | undefined;
  const showKind = () => {
    const kind = kinds[kindSelect.selectedIndex];
    if (!kind) return;
    fields = kindFields(kind, files, fields?.selects[0]?.value);
    fill(body, ...fields.elements);
    fill(message);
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
    fill(message);
    if (fields)
      submitJob(fields.read()).then(
        (job) => onJob(job.id),
        (error) => fill(message, errorNote(error)),
      );
  };

  const addFile = (file: StoredFile) => {
    if (!files.some((known) => known.id === file.id)) {
      files.unshift(file);
      for (const group of body.querySelectorAll("optgroup:first-of-type"))
        group.prepend(fileOption(file));
    }
    if (fields?.selects[0]) fields.selects[0].value = file.id;
  };
  return { element: form, addFile };
}
