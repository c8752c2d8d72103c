// The API's reference, from its OpenAPI document.

import { get, root } from "./api";
import { type Child, card, el, help, link, table } from "./dom";

interface Schema {
  $ref?: string;
  name?: string;
  in?: string;
  type?: string | string[];
  const?: string;
  description?: string;
  enum?: string[];
  default?: unknown;
  items?: Schema;
  schema?: Schema;
  oneOf?: Schema[];
  properties?: Record<string, Schema>;
  content?: Record<string, Schema>;
}

interface Operation {
  summary: string;
  parameters: Schema[];
  requestBody?: Schema;
  responses: Record<string, Schema>;
}

interface Document {
  info: { description: string };
  paths: Record<string, Record<string, Operation>>;
  components: Record<string, Record<string, Schema>>;
}

function resolved(api: Document, schema: Schema): Schema {
  const [, , section = "", name = ""] = schema.$ref?.split("/") ?? [];
  return api.components[section]?.[name] ?? schema;
}

function typeOf(schema: Schema): string {
  if (schema.items) return `list of ${typeOf(schema.items)}`;
  return (
    schema.const ??
    schema.enum?.join(" | ") ??
    schema.oneOf?.map(typeOf).join(" or ") ??
    schema.$ref?.split("/").pop() ??
    [schema.type].flat().join(" or ")
  );
}

// Nested objects are spelt out, a few levels deep.
function fieldRows(api: Document, schema: Schema, prefix = ""): Child[][] {
  return Object.entries(resolved(api, schema).properties ?? {}).flatMap(([name, field]) => {
    const usual = field.default === undefined ? "" : ` (default ${field.default})`;
    const inner =
      prefix.split(".").length < 2
        ? fieldRows(api, field.items ?? field.oneOf?.[0] ?? field, `${prefix}${name}.`)
        : [];
    return [
      [el("code", {}, prefix + name), typeOf(field), (field.description ?? "") + usual],
      ...inner,
    ];
  });
}

function fields(api: Document, schema: Schema): Child[] {
  const rows = fieldRows(api, schema);
  const forms = (resolved(api, schema).oneOf ?? []).map((form) =>
    el("details", {}, el("summary", {}, typeOf(form)), ...fields(api, form)),
  );
  return [rows.length > 0 && table(["Field", "Type", "Meaning"], rows), ...forms];
}

function body(api: Document, heading: string, part?: Schema): Child[] {
  const contents = Object.entries(part ? (resolved(api, part).content ?? {}) : {});
  return part
    ? [
        el("h3", {}, heading),
        ...contents.flatMap(([type, { schema }]) => [
          help(type),
          ...(schema ? fields(api, schema) : []),
        ]),
      ]
    : [];
}

function operationView(
  api: Document,
  method: string,
  path: string,
  operation: Operation,
): HTMLElement {
  const parameters = operation.parameters
    .map((link) => resolved(api, link))
    .map((one) => [el("code", {}, one.name), one.in, one.description]);
  const [status, response] = Object.entries(operation.responses)[0] ?? [];
  return el(
    "details",
    { className: "operation" },
    el(
      "summary",
      {},
      el("code", {}, el("b", {}, method.toUpperCase()), " ", path),
      el("span", {}, operation.summary),
    ),
    parameters.length > 0 && table(["Parameter", "In", "Meaning"], parameters),
    ...body(api, "Request", operation.requestBody),
    ...body(api, `Response ${status}`, response),
  );
}

export async function referenceView(): Promise<Child[]> {
  const api = await get<Document>("/openapi.json");
  const operations = Object.entries(api.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) =>
      operationView(api, method, path, operation),
    ),
  );
  const about = el(
    "p",
    {},
    `${api.info.description} Errors are application/problem+json, with a detail that names the cause. This page is made from the `,
    link(`${root}/openapi.json`, "OpenAPI document"),
    ".",
  );
  return [card(el("h2", {}, "API"), about, ...operations)];
}
