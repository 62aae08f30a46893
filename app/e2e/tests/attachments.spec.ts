// What is dropped on an open app goes where its kind belongs. The rules themselves are tested in app/state.

import { cp, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import {
  download,
  drop,
  expect,
  fixture,
  opened,
  openFiles,
  openSample,
  root,
  test,
  visit,
} from "../support";

const built = (name: string) => fixture(`formats/built/${name}`);
const notice = (page: Page) => page.locator(".notice");

async function remove(page: Page, name: string): Promise<void> {
  await page.locator("summary", { hasText: "attached" }).click();
  await page.getByRole("button", { name: `Remove ${name}` }).click();
  await page.keyboard.press("Escape");
}

async function showOrderFile(page: Page): Promise<void> {
  await visit(page, "Conformances");
  await page.getByRole("button", { name: "Order file", exact: true }).click();
}

test("an order file stays merged across views and slices, until it is removed", async ({ page }, info) => {
  await writeFile(info.outputPath("launch.txt"), "_main\n");
  await openFiles(page, built("universal"));
  await drop(page, info.outputPath("launch.txt"));
  await expect(notice(page)).toContainText("Order file added");
  await page.getByLabel("Architecture").selectOption("x86_64");
  await expect(page.locator(".heading").first()).toContainText("x86_64");
  await showOrderFile(page);
  expect((await download(page.getByRole("button", { name: "Download" }))).text).toMatch(/^_main\n_/);
  await remove(page, "launch.txt");
  await expect(page.locator(".order-file pre")).not.toContainText("_main");

  await drop(page, join(root, "app/e2e/tests/running-order-1.json"));
  await expect(page.getByRole("navigation", { name: "Slides" }).getByRole("link")).toHaveCount(2);
});

test("names reach the app from any view, only once, and can be removed", async ({ page }) => {
  await openFiles(page, built("arm64-stripped"));
  await showOrderFile(page);
  await page.getByLabel("Choose a link map or build…").setInputFiles(built("x86_64"));
  await expect(notice(page)).toContainText("does not match the app");
  await opened(page, "arm64-stripped");

  await visit(page, "Compare");
  await drop(page, built("arm64-chained.dSYM"));
  await expect(notice(page)).toContainText("Names added");
  await drop(page, built("arm64-chained.dSYM"));
  await expect(notice(page)).toContainText("No names were added");
  await showOrderFile(page);
  await expect(page.getByRole("button", { name: "Download" })).toBeVisible();
  await remove(page, "arm64-chained.dSYM");
  await expect(page.getByRole("heading", { name: "No order file yet" })).toBeVisible();
});

test("the other build opens in the app's slice, from a drop on the side bar, and goes with the app", async ({
  page,
}) => {
  await openFiles(page, built("universal"));
  await visit(page, "Compare");
  await page.getByLabel("Architecture").selectOption("x86_64");
  await opened(page, "universal");
  await drop(page, built("universal"), page.getByRole("navigation", { name: "Views" }));
  await expect(page.getByRole("region", { name: "New", exact: true })).toContainText("x86_64");
  await expect(page.getByText("No changes")).toBeVisible();

  await page.locator("summary", { hasText: "Open" }).click();
  await page.getByLabel("A folder…").setInputFiles(fixture("dispatch/built/macho"));
  await opened(page, "macho");
  await expect(page.getByText("attached")).toHaveCount(0);
});

test("Compare shows a framework that grew, in builds of one name", async ({ page }, info) => {
  const bundle = async (folder: string, framework: string) => {
    const app = info.outputPath(folder, "Shop.app");
    await cp(built("arm64-chained"), join(app, "Shop"));
    await cp(fixture(`layout/built/arm64/${framework}`), join(app, "Frameworks/Kit.framework/Kit"));
    return app;
  };
  await openFiles(page, await bundle("old", "libPlain.dylib"));
  await visit(page, "Compare");
  await drop(page, await bundle("new", "libLayout.dylib"));
  await expect(page.getByRole("region", { name: "Images" }).getByRole("row").last()).toHaveText(
    /^Kit.*\+.*KiB/,
  );
  await expect(page.getByText("No changes")).toHaveCount(0);
  expect(new Set(await page.locator(".build code").allTextContents()).size).toBe(2);
});

test("a refusal goes when a sample opens", async ({ page }) => {
  await page.goto("./");
  await drop(page, built("object.o"));
  await expect(notice(page)).toContainText("was not opened");
  await openSample(page, "teaching-release");
  await expect(notice(page)).toHaveCount(0);
});

test("an ELF is offered neither Apple's linker nor a dSYM", async ({ page }) => {
  await openFiles(page, built("elf-x86_64-stripped"));
  await showOrderFile(page);
  await expect(page.getByRole("heading", { name: "No order file yet" })).toBeVisible();
  await expect(page.getByRole("article")).not.toContainText(/dSYM|Apple/);
});
