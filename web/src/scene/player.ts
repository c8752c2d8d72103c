// Plays a 2D run from its `.frames` file, whose format is in docs/rigid2d.md.

import { request } from "../api";
import { el } from "../dom";
import { timeline } from "./timeline";

interface Body {
  corners: Float32Array;
  start: Float32Array; // x, y and angle
  place?: number; // of its pose within a frame, unless it is static
}

const palette = ["#3a9bc8", "#f0b24a", "#58b58c", "#d9776b", "#9b86cf"];
const staticColour = "#7d8b99";

function readRun(buffer: ArrayBuffer) {
  const [words, floats] = [new Uint32Array(buffer), new Float32Array(buffer)];
  const [, , bodyCount = 0, frameCount = 0] = words;
  let [at, frameLength] = [8, 1];
  const bodies = Array.from({ length: bodyCount }, (): Body => {
    const [count = 0, isStatic] = words.subarray(at);
    const [start, corners] = [
      floats.subarray(at + 2, at + 5),
      floats.subarray(at + 5, at + 5 + 2 * count),
    ];
    at += 5 + 2 * count;
    if (isStatic) return { corners, start };
    frameLength += 3;
    return { corners, start, place: frameLength - 3 };
  });
  const frames = Array.from({ length: frameCount }, (_, i) =>
    floats.subarray(at + i * frameLength, at + (i + 1) * frameLength),
  );
  return { bodies, frames };
}

function eachCorner(
  { corners, start, place }: Body,
  frame: Float32Array,
  visit: (x: number, y: number, index: number) => void,
): void {
  const [x = 0, y = 0, angle = 0] = place ? frame.subarray(place, place + 3) : start;
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  for (let i = 0; i < corners.length; i += 2) {
    const [u, v] = [corners[i] ?? 0, corners[i + 1] ?? 0];
    visit(x + cos * u - sin * v, y + sin * u + cos * v, i);
  }
}

// Fits the first frame, in which nothing has yet fallen away, and the height of what is thrown.
function fit(canvas: HTMLCanvasElement, bodies: Body[], frames: Float32Array[]): DOMMatrix {
  let [left, right, low, high] = [Infinity, -Infinity, Infinity, -Infinity];
  for (const body of bodies)
    eachCorner(body, frames[0] ?? body.start, (x, y) => {
      [left, right] = [Math.min(left, x), Math.max(right, x)];
      [low, high] = [Math.min(low, y), Math.max(high, y)];
    });
  // What flies off for good must not shrink the rest to nothing.
  const ceiling = high + 3 * Math.max(right - left, high - low);
  for (const frame of frames.filter((_, i) => i % Math.ceil(frames.length / 40) === 0))
    for (const body of bodies)
      eachCorner(body, frame, (_, y) => {
        if (y > high && y < ceiling) high = y;
      });
  const scale = 0.94 * Math.min(canvas.width / (right - left), canvas.height / (high - low));
  return new DOMMatrix()
    .translate(canvas.width / 2, canvas.height / 2)
    .scale(scale, -scale)
    .translate(-(left + right) / 2, -(low + high) / 2);
}

function draw(pen: CanvasRenderingContext2D, bodies: Body[], frame: Float32Array): void {
  for (const [i, body] of bodies.entries()) {
    pen.fillStyle = (body.place && palette[i % palette.length]) || staticColour;
    pen.beginPath();
    eachCorner(body, frame, (x, y, index) => (index ? pen.lineTo(x, y) : pen.moveTo(x, y)));
    pen.fill();
  }
}

export async function player(path: string, signal: AbortSignal): Promise<HTMLElement[]> {
  const { bodies, frames } = readRun(await (await request(path)).arrayBuffer());
  const canvas = el("canvas", {
    className: "stage flat",
    width: 1100,
    height: 1000,
    role: "img",
    ariaLabel: "The bodies at the chosen time",
  });
  const [pen, first] = [canvas.getContext("2d"), frames[0]];
  if (!pen || !first) throw new Error("This run cannot be played.");
  const placing = fit(canvas, bodies, frames);
  const duration = frames.at(-1)?.[0] ?? 0;
  const clock = timeline(duration, signal, (time) => {
    const frame = frames.find((one) => (one[0] ?? 0) >= time) ?? first;
    pen.reset();
    pen.setTransform(placing);
    draw(pen, bodies, frame);
    return `${frame[0]?.toFixed(2)} s`;
  });
  clock.seek(duration);
  return [canvas, clock.element];
}
