// Elements are built, never parsed from strings, so users' text stays text.

export type Child = Node | string | false | null | undefined;
type Tags = HTMLElementTagNameMap;

export function fill(parent: Element, ...children: Child[]): void {
  parent.replaceChildren(...children.filter((child): child is Node | string => Boolean(child)));
}

export function el<Tag extends keyof Tags>(
  tag: Tag,
  properties: Partial<Tags[Tag]> = {},
  ...children: Child[]
): Tags[Tag] {
  const element = Object.assign(document.createElement(tag), properties);
  fill(element, ...children);
  return element;
}

export function errorNote(error: unknown): HTMLElement {
  const text = error instanceof Error ? error.message : String(error);
  return el("p", { className: "error", role: "alert" }, text);
}
