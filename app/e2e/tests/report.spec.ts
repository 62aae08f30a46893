// Saved reports, and Compare.

import { readFile, writeFile } from "node:fs/promises";
import type { Locator, Page } from "@playwright/test";
import {
  download,
  drop,
  expect,
  fixture,
  opened,
  openFiles,
  openSample,
  settled,
  test,
  visit,
} from "../support";

const regression = (name: string) => fixture(`regression/built/${name}`);
const region = (page: Page, name: string): Locator => page.getByRole("region", { name, exact: true });

async function compare(page: Page, open: string, other: string | string[]): Promise<void> {
  await openFiles(page, open);
  await visit(page, "Compare");
  await drop(page, other, region(page, "Open another build"));
  await expect(region(page, "Changes")).toBeVisible();
}

async function exported(section: Locator, format: string): Promise<string> {
  await section.locator("summary", { hasText: "Export" }).click();
  return (await download(section.getByRole("button", { name: `As ${format}` }))).text;
}

test("a saved report shows its findings and heatmap, and serves as the baseline", async ({ page }, info) => {
  await openFiles(page, regression("old"));
  const baseline = info.outputPath("baseline.json");
  await writeFile(baseline, (await download(page.getByRole("button", { name: "Save report" }))).bytes);

  await drop(page, baseline);
  await opened(page, "baseline.json");
  await expect(page.getByRole("img", { name: /9 conformances touches 6 pages/ })).toBeVisible();
  await expect(region(page, "Findings")).toContainText("Canvas");
  await visit(page, "Types");
  await expect(page.getByRole("heading", { name: "This view needs the binary" })).toBeVisible();

  await compare(page, regression("new"), baseline);
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(/baseline\.json.*new/);
  await expect(region(page, "Frames").getByRole("row").last()).toHaveText(/renderThumbnail.*96 B.*28 KiB/);
});

test("a report of a later schema is refused, and the app stays open", async ({ page }, info) => {
  const later = info.outputPath("later.json");
  await writeFile(later, '{"schema": 2, "images": []}');
  await openFiles(page, regression("new"));
  await drop(page, later);
  await expect(page.getByRole("alert").filter({ hasText: "Update Swiftscope" })).toBeVisible();
  await opened(page, "new");
});

test("the SwiftLint sample is a trimmed report, and says so as a baseline", async ({ page }) => {
  await openSample(page, "swiftlint");
  await expect(page.getByRole("img", { name: /7,496 conformances touches 60 pages/ })).toBeVisible();
  await expect(region(page, "Findings")).toContainText("SwiftSyntax");
  await visit(page, "Compare");
  await drop(page, regression("new"), region(page, "Open another build"));
  await expect(page.getByText("The old build is a trimmed report")).toBeVisible();
  await expect(page.getByText(/look like unrelated apps/)).toBeVisible();
});

test("Compare shows the planted regressions and no others", async ({ page }) => {
  await compare(page, regression("old"), regression("new"));
  const changes = region(page, "Changes");
  await expect(changes.getByRole("rowheader")).toHaveText([
    "Shop",
    "Shop.Cacheable",
    "Shop.Trackable",
    /^Coupon: Cacheable/,
    /^Coupon: Trackable/,
    /^Profile: Cacheable/,
    /^Price/,
    /^Profile/,
    /^Price/,
    /^renderThumbnail/,
    /^syncCart/,
    /^makeHandler/,
  ]);
  await expect(page.getByRole("img", { name: /^Heatmap/ })).toHaveCount(2);
  expect(JSON.parse(await exported(changes, "JSON")).rows).toHaveLength(12);

  await page.getByRole("button", { name: "Swap" }).click();
  await expect(region(page, "Frames")).toContainText("1 shrank");
  await region(page, "Types").getByRole("link", { name: "Profile" }).click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Profile");
  await page.goBack();
  await expect(region(page, "Frames")).toContainText("1 shrank");
});

test("a relink shows measured against predicted pages, and the line that matched nothing", async ({
  page,
}) => {
  await compare(page, regression("new"), [regression("new-ordered"), regression("new.order")]);
  await expect(region(page, "Relink")).toContainText("A scan now touches 3 pages, as predicted.");
  await expect(region(page, "Changes")).toContainText("No changes");
  const lines = region(page, "Order file");
  await expect(lines).toContainText("12 took effect, 1 matched nothing");
  await expect(lines.getByRole("row").nth(1)).toHaveText(/Removed.*13.*matched nothing/);
  await lines.getByRole("button", { name: /Show more/ }).click();
  await expect(lines.getByRole("rowheader")).toHaveCount(13);
});

test("a name stays text", async ({ page }, info) => {
  const bytes = await readFile(regression("new"));
  bytes.write("<script>\0", bytes.indexOf("Cacheable\0"));
  const hostile = info.outputPath("new");
  await writeFile(hostile, bytes);
  await compare(page, regression("old"), hostile);
  await settled(page);
  await expect(region(page, "Conformances")).toContainText("Coupon: <script>");
  await expect(page.locator("main script")).toHaveCount(0);
});
