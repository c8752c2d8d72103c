// The service's API, as the page uses it.

export type Value = number | string | boolean | null | Value[] | { [key: string]: Value };
export type Values = Record<string, Value>;

export interface Param {
  name: string;
  type: "integer" | "number" | "boolean" | "string" | "array";
  description: string;
  advanced: boolean;
  default?: Value;
  unit?: string;
  enum?: string[];
  minimum?: number;
  maximum?: number;
}

export interface Input {
  name: string;
  description: string;
  required: boolean;
  samples: string[];
}

export interface Kind {
  name: string;
  description: string;
  inputs: Input[];
  params: Param[];
  outputs: { extension: string; description: string }[];
}

export interface StoredFile {
  id: string;
  name: string;
}

export type State = "queued" | "running" | "done" | "failed" | "cancelled";

export interface JobEvent {
  id: string;
  state: State;
  phase?: string | null;
  progress: number;
}

export interface Result {
  summary: Values;
  verify?: Values;
  warnings: string[];
  peak_memory_bytes: number;
  timings: Record<string, { median_s: number; samples_s: number[] }>;
}

export interface Job extends JobEvent {
  kind: string;
  label: string | null;
  host: string | null;
  sources: Record<string, StoredFile>;
  artifacts: string[];
  result: Result | null;
  error: string | null;
  series: string | null;
  disturbed: boolean;
}

export interface JobRequest {
  kind: string;
  inputs: Record<string, string>;
  params?: Values;
  outputs?: string[];
}

export interface Worker {
  name: string;
  machine: string;
  job: string | null;
}

export class ApiError extends Error {
  readonly status: number;

  constructor(status: number, detail: string) {
    super(detail);
    this.status = status;
  }
}

const root = "api/v1";
const unreachable = () => new ApiError(0, "The service cannot be reached.");

function parse<T>(status: number, text: string): T {
  const body = text ? JSON.parse(text) : null;
  if (status >= 400) throw new ApiError(status, body.detail);
  return body;
}

async function call<T>(path: string, init?: RequestInit): Promise<T> {
  const response = await fetch(root + path, init).catch(() => Promise.reject(unreachable()));
  return parse(response.status, await response.text());
}

const list = async <T>(path: string) => (await call<{ items: T[] }>(path)).items;

export const listKinds = () => list<Kind>("/kinds");
export const listFiles = () => list<StoredFile>("/files?limit=1000");
export const listWorkers = () => list<Worker>("/workers");
export const listJobs = (limit: number) => list<Job>(`/jobs?limit=${limit}`);
export const getJob = (id: string, wait = 0) =>
  call<Job>(`/jobs/${encodeURIComponent(id)}?wait=${wait}`);
export const cancelJob = (id: string) => call<Job>(`/jobs/${id}/cancel`, { method: "POST" });
export const submitJob = (job: JobRequest) =>
  call<{ id: string }>("/jobs", { method: "POST", body: JSON.stringify(job) });
export const signIn = (token: string) =>
  call<null>("/session", { method: "POST", headers: { Authorization: `Bearer ${token}` } });

export const artifactUrl = (job: Job, name: string) =>
  `${root}/jobs/${job.id}/artifacts/${encodeURIComponent(name)}`;
// Browsers keep an image for as long as its address stays the same.
export const chartUrl = (job: Job) => `${root}/series/${job.series}/chart.svg?at=${Date.now()}`;
export const openEvents = () => new EventSource(`${root}/events`);

// fetch() cannot report an upload's progress.
export async function upload(file: File, onProgress: (fraction: number) => void) {
  const request = new XMLHttpRequest();
  await new Promise((resolve, reject) => {
    request.upload.onprogress = (event) => onProgress(event.loaded / event.total);
    request.onload = resolve;
    request.onerror = () => reject(unreachable());
    request.open("POST", `${root}/files?name=${encodeURIComponent(file.name)}`);
    request.send(file);
  });
  return parse<StoredFile>(request.status, request.responseText);
}
