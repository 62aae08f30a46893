// Where the browser, the built page and the binaries are.

import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join, resolve } from "node:path";

export const root = resolve(import.meta.dirname, "../../..");
export const dist = join(root, "dist");

function findChromium(): string {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const names = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"];
  const onPath = names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
  const found = process.env.CHROMIUM || onPath;
  if (!found) throw new Error("Chromium is not on PATH. Install it, or set CHROMIUM to its executable.");
  return found;
}

/** Looks for Chromium only when asked, since the tests in other browsers need none. */
export const launchOptions = {
  // Linux hosts seldom have a GPU to spare, and emulating one takes a third of the tests' time.
  args: process.platform === "linux" ? ["--disable-gpu"] : [],
  get executablePath() {
    return findChromium();
  },
};

/** A committed file, by its path under `fixtures/`. */
export function fixture(path: string): string {
  return join(root, "fixtures", path);
}

/** A real binary or bundle, by its id in `fixtures/corpus/manifest.tsv`. */
export function corpus(id: string): string {
  const cache = process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache");
  const path = join(process.env.SWIFTSCOPE_CORPUS ?? join(cache, "swiftscope/corpus"), id);
  if (!existsSync(path)) throw new Error(`${path} is missing. Run fixtures/corpus/fetch, or scripts/test.`);
  return realpathSync(path);
}
