// A function's costs, and the Swift files that they are shown on.

import { mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import type { Page } from "@playwright/test";
import { drop, expect, fixture, openFiles, openSample, test, visit } from "../support";

const costs = (page: Page) => page.getByRole("region", { name: "Costs" });
const boxing = (page: Page) => costs(page).locator(".cost-row", { hasText: "box of 48 B in a loop" });

async function openTolls(page: Page): Promise<void> {
  await openFiles(page, [fixture("lines/built/arm64"), fixture("lines/built/arm64.dSYM")]);
  await visit(page, "Functions");
  await page.getByRole("searchbox").fill("Garage.swift:25");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("tolls(count:)");
}

test("costs stand by line, then beside dropped source, and lead to their scene", async ({ page }) => {
  await openTolls(page);
  await expect(boxing(page)).toContainText("line 28");
  await drop(page, fixture("lines/Garage.swift"));
  await expect(boxing(page)).toContainText("last = Truck(wheels: wheels");
  await boxing(page).getByRole("link", { name: "box of 48 B" }).click();
  await expect(page.locator(".heading")).toContainText("existential’s box");
  await expect(page.locator(".heading")).toContainText("Garage.swift:28");
});

test("a folder may hold other files, and source of another version is called stale", async ({
  page,
}, info) => {
  const text = await readFile(fixture("lines/Garage.swift"), "utf8");
  const path = info.outputPath("Garage/Garage.swift");
  await mkdir(dirname(path));
  await writeFile(info.outputPath("Garage/README.md"), "Tolls.");
  await writeFile(path, `\n\n${text}`);
  await openTolls(page);
  await drop(page, dirname(path));
  await expect(costs(page)).toContainText("Garage.swift is stale");
  await expect(boxing(page)).toContainText("line 28");

  await writeFile(path, `\ufeff${text.replaceAll("\n", "\r\n").replace("\r\n", "\r")}`);
  await drop(page, dirname(path));
  await expect(boxing(page)).toContainText("last = Truck(wheels: wheels");
});

test("source without an app says what to drop", async ({ page }) => {
  await page.goto("./");
  await drop(page, fixture("lines/Garage.swift"));
  await expect(page.locator(".notice")).toContainText("Drop it with or after the built app");
});

test("the mark on the source moves with a call frame's steps", async ({ page }) => {
  await openSample(page, "teaching-debug", "functions", "search=Sales.swift:22&scene=frame");
  const marked = page.locator(".running-line [aria-current]");
  await expect(marked).toContainText("func growth(");
  await expect(async () => {
    await page.keyboard.press("ArrowRight");
    expect(await marked.textContent()).toContain("var last = Week()");
  }).toPass({ intervals: [100] });
});
