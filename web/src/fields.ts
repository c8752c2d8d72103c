// The form's fields, made from what /kinds says of each parameter.

import type { Param, Value } from "./api";
import { el } from "./dom";
import { title } from "./format";

export interface Field {
  element: HTMLElement;
  // Undefined leaves the parameter to its default.
  read(): Value | undefined;
}

export function labelled(name: string, control: HTMLElement, help: string, unit?: string) {
  control.id = `field-${name}`;
  control.setAttribute("aria-describedby", `help-${name}`);
  const isCheckbox = control instanceof HTMLInputElement && control.type === "checkbox";
  return el(
    "div",
    { className: isCheckbox ? "field check" : "field" },
    el("label", { htmlFor: control.id }, title(name), unit && el("small", {}, ` ${unit}`)),
    control,
    el("p", { id: `help-${name}`, className: "help" }, help),
  );
}

function choiceControl(param: Param, choices: string[]): [HTMLElement, Field["read"]] {
  const select = el("select", {}, ...choices.map((choice) => el("option", {}, choice)));
  select.value = String(param.default);
  return [select, () => (select.value === param.default ? undefined : select.value)];
}

function switchControl(param: Param): [HTMLElement, Field["read"]] {
  const box = el("input", { type: "checkbox", checked: param.default === true });
  return [box, () => (box.checked === param.default ? undefined : box.checked)];
}

function typedControl(param: Param): [HTMLElement, Field["read"]] {
  const isNumber = param.type === "integer" || param.type === "number";
  const input = el("input", {
    type: isNumber ? "number" : "text",
    placeholder: String(param.default ?? ""),
    step: param.type === "integer" ? "1" : "any",
    min: String(param.minimum ?? ""),
    max: String(param.maximum ?? ""),
  });
  const read = () => {
    const text = input.value.trim();
    if (!text) return undefined;
    if (param.type !== "array") return isNumber ? input.valueAsNumber : text;
    // What is not a number goes as typed, and the service says what is wrong with it.
    return text.split(/\s*,\s*|\s+/).map((item) => (item && Number.isFinite(+item) ? +item : item));
  };
  return [input, read];
}

export function paramField(param: Param): Field {
  const [control, read] = param.enum
    ? choiceControl(param, param.enum)
    : param.type === "boolean"
      ? switchControl(param)
      : typedControl(param);
  return { element: labelled(param.name, control, param.description, param.unit), read };
}
