// Huge and circular input, in a browser whose WebAssembly has little memory.

import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { corpus, drop, expect, fixture, opened, openFiles, rows, test, visit } from "../support";
import { launchOptions } from "../support/places";

const APP = fixture("formats/built/arm64-chained");

// 256 pages are 16 MiB: enough for a small app, and for SwiftLint's heatmap but not its functions.
test.use({
  launchOptions: { ...launchOptions, args: [...launchOptions.args, "--js-flags=--wasm-max-mem-pages=256"] },
});

test("an .ipa of gigabytes of assets opens", async ({ page }, info) => {
  const ipa = info.outputPath("Game.ipa");
  execFileSync(fixture("make-huge-ipa"), [APP, ipa]);
  await openFiles(page, ipa);
  await expect(page.getByRole("img", { name: /scan of 15 conformances/ })).toBeVisible();
});

test("a folder with a cycle of links opens", async ({ page }, info) => {
  const folder = info.outputPath("Loop.app");
  mkdirSync(folder);
  copyFileSync(APP, join(folder, "Loop"));
  for (const name of ["again", "once more"]) symlinkSync(folder, join(folder, name));
  await openFiles(page, folder);
  await expect(page.getByRole("img", { name: /scan of 15 conformances/ })).toBeVisible();
});

test("an executable too large to unpack is named, and its framework opens", async ({ page }) => {
  await openFiles(page, fixture("../public/samples/large.ipa"));
  await expect(page.getByRole("region", { name: "Findings" })).toContainText("Not judged: Bazaar");
  await visit(page, "Conformances");
  await expect(page.locator(".left-out")).toContainText(/Bazaar.*not enough memory/);
  await expect(page.getByRole("img", { name: /scan of 31 conformances/ })).toBeVisible();
});

test("a worker that runs out of memory says so, and the next app opens", async ({ page, expectedErrors }) => {
  expectedErrors.push(/unreachable/);
  await openFiles(page, corpus("swiftlint-macos"));
  await expect(page.locator(".notice").first()).toContainText("memory");
  await visit(page, "Conformances");
  await expect(page.getByRole("img", { name: /Heatmap/ })).toBeVisible();
  await drop(page, APP);
  await opened(page, "arm64-chained");
  await visit(page, "Functions");
  await expect(rows(page).first()).toBeVisible();
  await expect.poll(() => page.workers().length).toBeLessThanOrEqual(2);
});
