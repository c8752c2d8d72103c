import { ApiError } from "./api";
import { errorNote, fill } from "./dom";
import { signInForm } from "./signin";
import { workbench } from "./workbench";

async function start(): Promise<void> {
  const main = document.querySelector("main");
  const status = document.querySelector("#status");
  if (!main || !status) return;
  try {
    fill(main, ...(await workbench(status)));
  } catch (error) {
    const needsToken = error instanceof ApiError && error.status === 401;
    fill(main, needsToken ? signInForm(start) : errorNote(error));
  }
}

start();
