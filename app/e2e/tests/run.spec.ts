// The Run view: a program's own code, step by step.

import { execFileSync } from "node:child_process";
import type { Page } from "@playwright/test";
import { download, drop, expect, fixture, openFiles, openSample, settled, test, visit } from "../support";

const caption = (page: Page) => page.locator(".stage-caption[aria-live]");
const marked = (page: Page) => page.locator(".source-line[aria-current]");
const drawing = (page: Page) => page.locator(".stage-nodes");
const press = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).click();

/** Unpacks one of the programs, and returns the path of its debug build. */
function unpack(name: string, folder: string): string {
  execFileSync("python3", ["-m", "zipfile", "-e", fixture(`run/built/${name}.zip`), folder]);
  return `${folder}/${name}/Onone/${name}`;
}

test("the landing sample runs in one click, and a link returns to a step", async ({ page }) => {
  await page.goto("./");
  await page.getByRole("link", { name: "Watch twenty lines of Swift run" }).click();
  await expect(caption(page)).toHaveText("The program starts.");

  await press(page, "Dynamic call");
  await expect(caption(page)).toContainText("Bike.toll()");
  await press(page, "Allocation");
  await expect(marked(page)).toContainText("next = Truck(");
  await expect(drawing(page)).toContainText('"Figs"');

  await page.reload();
  await expect(marked(page)).toContainText("next = Truck(");
  await press(page, "Backwards");
  await press(page, "Free");
  await expect(page.getByRole("status").filter({ hasText: "No earlier free." })).toBeVisible();
  await press(page, "Instruction");
  await expect(drawing(page)).toContainText("Code");
  await page.getByRole("slider", { name: "Step" }).press("End");
  await expect(page.locator(".console")).toContainText("19");
});

test("a function runs with typed arguments, and a stretch of it is pinned with its source", async ({
  page,
}) => {
  await openSample(page, "lessons-debug", "run");
  await page.getByLabel("Start at").selectOption("bill(cups:)");
  await page.getByLabel("cups:").fill("three");
  await press(page, "Run");
  await expect(page.locator(".work.failed")).toContainText("is no Int");
  await page.getByLabel("cups:").fill("7");
  await press(page, "Run");

  await press(page, "Over");
  await expect(caption(page)).toContainText("each is 300");
  await page.locator(".run-stretch > summary").click();
  await press(page, "Start at this step");
  await settled(page);
  await page.locator(".stage-tools summary").click();
  const saved = await download(page.getByRole("button", { name: "This step as SVG" }));
  expect(saved.text.replace(/<[^>]*>/g, "")).toContain("each is 300");
  await press(page, "Pin");
  await visit(page, "Tour");
  await page.getByRole("link", { name: /running order/i }).click();
  await expect(marked(page)).toContainText("let each = price(shots: 2)");
});

test("two builds compare by their counters", async ({ page }) => {
  await openSample(page, "lessons-debug", "run");
  await page.getByRole("button", { name: "Compare with" }).click();
  await expect(page.getByRole("row", { name: "The whole run" })).toContainText(/4 → [0-3]$/);
});

test("a program dropped with its dSYM and source runs up to its trap", async ({ page }, info) => {
  const program = unpack("trap_unwrap", info.outputDir);
  await page.goto("./");
  await drop(page, [program, `${program}.dSYM`, fixture("run/programs/trap_unwrap.swift")]);
  await page.getByRole("slider", { name: "Step" }).press("End");
  await expect(caption(page)).toContainText("found nil while unwrapping");
  await expect(marked(page)).toContainText("// traps");
  await expect(drawing(page)).toContainText('"Bo"');
});

test("an endless run can be cancelled", async ({ page }, info) => {
  await openFiles(page, unpack("endless_loop", info.outputDir));
  await visit(page, "Run");
  await press(page, "Cancel");
  await expect(page.locator(".run")).toContainText("Cancelled.");
});

test("another architecture is told what to build", async ({ page }) => {
  await openFiles(page, fixture("formats/built/x86_64"));
  await visit(page, "Run");
  await expect(page.locator(".work.failed")).toContainText("arm64");
  await expect(page.locator(".run-help")).toContainText("swiftc -g");
});
