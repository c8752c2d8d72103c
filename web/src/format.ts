import type { Job, Value } from "./types";

const threeFigures = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const grouped = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });

export function seconds(time: number): string {
  if (time >= 1) return `${threeFigures.format(time)} s`;
  if (time >= 1e-3) return `${threeFigures.format(time * 1e3)} ms`;
  return `${threeFigures.format(time * 1e6)} µs`;
}

export function bytes(count: number): string {
  const power = Math.min(Math.floor(Math.log2(Math.max(count, 1)) / 10), 3);
  return `${threeFigures.format(count / 1024 ** power)} ${["B", "KiB", "MiB", "GiB"][power]}`;
}

export function title(name: string): string {
  return name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");
}

// Six figures, and never fewer than three decimals: map coordinates have seven before the point.
function plain(value: number): string {
  const figures = Math.max(6, Math.ceil(Math.log10(Math.abs(value))) + 3);
  return `${Number.isInteger(value) ? value : +value.toPrecision(figures)}`;
}

export function readable(value: Value | undefined): string {
  if (value === null || value === undefined) return "none";
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (typeof value === "string") return value;
  if (typeof value === "number")
    return Number.isInteger(value) || Math.abs(value) >= 1e5 ? grouped.format(value) : plain(value);
  if (Array.isArray(value)) {
    // A coordinate that is only rounding beside the others is shown as zero.
    const noise = 1e-14 * Math.max(...value.map((item) => Math.abs(Number(item))));
    // Commas part the items, so they cannot also group digits.
    const shown = value.map((item) =>
      typeof item === "number" ? plain(Math.abs(item) < noise ? 0 : item) : readable(item),
    );
    return shown.join(", ") || "none";
  }
  return Object.entries(value)
    .map(([key, item]) => `${key} ${readable(item)}`)
    .join(" ");
}

export function jobTitle(job: Job): string {
  return [job.kind, ...Object.values(job.sources).map((source) => source.name)].join(" ");
}

export const percent = (ratio: number) =>
  `${ratio > 1 ? "+" : ""}${(100 * (ratio - 1)).toFixed(1)}%`;
export const when = (time: string) =>
  new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
