// Keeps compiled kernels beside the program, out of the user's own cache.

import { dirname, join } from "node:path";
import { program } from "./program.js";

export function useKernelCache() {
  process.env.XDG_CACHE_HOME = join(dirname(program), "kernel-cache");
}
