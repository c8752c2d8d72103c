// The page of a real service, in the Chromium that is on the PATH.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";
import { withService } from "./service.js";

const executablePath =
  process.env.MESHMARK_CHROMIUM ??
  process.env.PATH.split(delimiter)
    .map((folder) => join(folder, "chromium"))
    .find(existsSync);

// A test's body that is given the page. A console error fails it, unless it is an `expected` one.
export const withPage = (body, { expected = /^$/, ...options } = {}) =>
  withService(async (service) => {
    const browser = await chromium.launch({ executablePath, args: ["--disable-quic"] });
    try {
      const page = await browser.newPage({ viewport: { width: 1280, height: 1000 } });
      const errors = [];
      page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
      page.on("pageerror", (error) => errors.push(error.message));
      await page.goto(service.url);
      await body(page, service);
      assert.deepEqual(
        errors.filter((error) => !expected.test(error)),
        [],
      );
    } finally {
      await browser.close();
    }
  }, options);

export async function drop(page, name, text) {
  const zone = page.getByText("Drop a mesh here");
  await zone.waitFor();
  const dataTransfer = await page.evaluateHandle(
    ([name, text]) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([text], name));
      return transfer;
    },
    [name, text],
  );
  await zone.dispatchEvent("drop", { dataTransfer });
}

// The width of an image once it has loaded.
export const loadedWidth = (image) =>
  image.evaluate((element) => element.decode().then(() => element.naturalWidth));
