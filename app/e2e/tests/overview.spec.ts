// The Overview's findings.

import { copyFile, mkdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Locator, Page } from "@playwright/test";
import { download, drop, expect, fixture, opened, openFiles, openSample, settled, test } from "../support";

const NEW = fixture("regression/built/new");
const region = (page: Page, name: string): Locator => page.getByRole("region", { name, exact: true });
const findings = (page: Page): Locator => region(page, "Findings").getByRole("article");

test("the findings most worth doing lead with a picture, and each opens its scene", async ({ page }) => {
  await openFiles(page, NEW);
  await expect(findings(page)).toHaveText([/costly to copy/, /4 KiB of stack/, /slab/, /inline buffer/]);
  await expect(findings(page).getByRole("figure")).toHaveCount(2);
  await expect(region(page, "Launch")).toContainText("Nothing to do");
  await region(page, "Findings").locator("summary", { hasText: "Export" }).click();
  const csv = await download(page.getByRole("button", { name: "As CSV" }));
  expect(csv.text).toMatch(/renderThumbnail\(\),Shop,.*large_frames,.*28720,read/);

  const frames = findings(page).nth(1);
  await expect(frames).toContainText(/28 KiB.*Shop.*Split the function/s);
  await frames.getByRole("link", { name: "Show me" }).click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("renderThumbnail()");
});

test("a minor finding is one line, and Back finds it unfolded", async ({ page }) => {
  await openFiles(page, NEW);
  const slab = findings(page).filter({ hasText: "slab" });
  await expect(slab).not.toContainText("syncCart()");
  await slab.getByRole("button").click();
  await slab.getByRole("link", { name: "syncCart()" }).click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("syncCart()");
  await page.goBack();
  await expect(slab).toContainText("syncCart()");
});

test("the heatmap leads where ordering pays, and nowhere else", async ({ page }) => {
  await openFiles(page, NEW);
  await expect(page.getByRole("img", { name: /^Heatmap/ })).toBeVisible();
  await expect(region(page, "Findings").getByRole("img")).toHaveCount(0);

  await openSample(page, "large");
  const first = findings(page).first();
  await expect(first).toContainText("from 161 to 50 pages");
  await expect(first.getByRole("img", { name: /^Heatmap/ })).toBeInViewport();
  await first.getByRole("link", { name: "Get the order file" }).click();
  await expect(page.getByRole("button", { name: "Order file", exact: true })).toHaveAttribute(
    "aria-pressed",
    "true",
  );
});

test("findings cover the frameworks, and an extension has its own", async ({ page }, info) => {
  const app = info.outputPath("A.app");
  for (const [path, source] of Object.entries({
    A: fixture("advice/built/environment"),
    "Frameworks/K.framework/K": fixture("advice/built/advice.dylib"),
    "PlugIns/W.appex/W": NEW,
  })) {
    await mkdir(dirname(join(app, path)), { recursive: true });
    await copyFile(source, join(app, path));
  }
  await page.goto("./");
  await drop(page, app);
  await opened(page, "A.app");
  await expect(region(page, "Copying")).toContainText("2 findings");
  await expect(region(page, "Findings")).not.toContainText("Canvas");
  await findings(page).getByRole("link", { name: "Event" }).click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Event");

  await page.goBack();
  await page.getByRole("group", { name: "Process" }).getByRole("button", { name: "W" }).click();
  await expect(region(page, "Findings")).toContainText("Canvas");
});

test("findings can be narrowed to one's own modules", async ({ page }) => {
  await openFiles(page, NEW);
  await expect(findings(page)).toHaveCount(4);
  await region(page, "Findings").locator("summary", { hasText: "All modules" }).click();
  await region(page, "Findings").getByRole("checkbox", { name: "Feed" }).check();
  await expect(region(page, "Findings")).toContainText("Nothing here is worth doing.");
});

test("what was not read is no clean bill", async ({ page }) => {
  await openFiles(page, fixture("formats/built/client"));
  await settled(page);
  await expect(region(page, "Findings")).toContainText("libKit.dylib, linked but not among the files");
  await expect(page.getByText(/Nothing to do|Nothing here is worth doing/)).toHaveCount(0);
});

test("a trimmed report promises no rows that it lacks", async ({ page }) => {
  await openSample(page, "swiftlint");
  const copies = findings(page).filter({ hasText: "costly to copy" });
  await copies.getByRole("button").click();
  await expect(copies).toContainText(/And \d+ more, which this trimmed report does not hold/);
});
