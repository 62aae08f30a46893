import type { Page } from "@playwright/test";
import { download, expect, openSample, settled, test, visit } from "../support";
import { picture, projectionFaults } from "../support/stage";

const slides = (page: Page) => page.getByRole("navigation", { name: "Slides" }).getByRole("link");

function openOrder(page: Page, contents: string): Promise<void> {
  const file = { name: "talk.json", mimeType: "application/json", buffer: Buffer.from(contents) };
  return page.getByLabel("Open a running order").setInputFiles(file);
}

async function pinTwo(page: Page): Promise<void> {
  await openSample(page, "teaching-debug", "types", "search=Bagel");
  await page.getByRole("button", { name: "Pin" }).click();
  await visit(page, "Conformances");
  await page.locator(".grid-tools").getByRole("button", { name: "Pin" }).click();
  await visit(page, "Tour");
  await page.getByRole("link", { name: "Running order" }).click();
  await expect(slides(page)).toHaveCount(2);
}

test("pinned scenes are rewritten, saved, and replayed without the binary", async ({ page, context }) => {
  await pinTwo(page);
  await page.getByLabel("Title").fill("My bagel");
  await page.getByLabel("Caption of this step").fill("One `Bool` too <many>.");
  await page.getByLabel("Swift source").fill("struct Bagel {\n  var toasted: Bool\n}");
  await page.getByLabel("Source line").fill("2");
  await settled(page);
  const edited = await picture(page);
  const saved = await download(page.getByRole("button", { name: "Save", exact: true }));

  await page.evaluate(() => localStorage.clear());
  const other = await context.newPage();
  await other.route("**/samples/**", (route) => route.abort());
  await other.goto("./#/tour?item=mine");
  await expect(other.getByText("Press Pin")).toBeVisible();
  await openOrder(other, saved.text);
  await expect(slides(other).first()).toHaveText("1. My bagel");
  await expect(other.locator(".source-line[aria-current]")).toContainText("var toasted");
  await expect.poll(() => picture(other)).toBe(edited);

  await other.goto("./#/tour?item=mine&o.present=1");
  await settled(other);
  await expect(other.locator(".stage-caption[aria-live]")).toContainText("One Bool too <many>.");
  expect(await projectionFaults(other)).toEqual([]);
  await other.keyboard.press("]");
  await expect(other.getByRole("img", { name: "Heatmap" })).toBeVisible();
});

test("slides are moved and removed, a removal is undone, and the order outlasts a reload", async ({
  page,
}) => {
  await pinTwo(page);
  await page.getByRole("button", { name: "Move later" }).click();
  await expect(slides(page).first()).toContainText("conformance pages");
  await page.getByRole("button", { name: "Remove this slide" }).click();
  await expect(slides(page)).toHaveCount(1);
  await page.getByRole("button", { name: "Remove all" }).click();
  await page.getByRole("button", { name: "Undo" }).click();
  await page.reload();
  await expect(slides(page)).toHaveText([/conformance pages/]);
});

test("a file that is no running order gives a message and changes nothing", async ({ page }) => {
  await pinTwo(page);
  const { text } = await download(page.getByRole("button", { name: "Save", exact: true }));
  const damaged: [string, string][] = [
    [text.slice(0, 500), "not a whole running order"],
    [text.replace('"version":1', '"version":7'), "has version 7"],
    [text.replace('"region":"', '"region":"lost-'), "is damaged: slide 1"],
  ];
  for (const [contents, message] of damaged) {
    await openOrder(page, contents);
    await expect(page.locator(".notice")).toContainText(message);
    await expect(slides(page)).toHaveCount(2);
  }
});

test("a second tab adds to the running order, and does not overwrite it", async ({ page, context }) => {
  const other = await context.newPage();
  await openSample(other, "teaching-debug", "types", "search=Bagel");
  await pinTwo(page);
  await other.getByRole("button", { name: "Pin" }).click();
  await expect(slides(page)).toHaveCount(3);
});

test("a double click is one click, and every removal can be undone, the last even after a reload", async ({
  page,
}) => {
  await pinTwo(page);
  await page.getByRole("link", { name: "Calls" }).click();
  await page.getByRole("button", { name: "Pin" }).dblclick();
  await page.getByRole("link", { name: "Running order" }).click();
  await expect(slides(page)).toHaveCount(3);
  const [remove, undo] = ["Remove this slide", "Undo"].map((name) => page.getByRole("button", { name }));
  await remove?.dblclick();
  await expect(slides(page)).toHaveCount(2);
  await remove?.click();
  await undo?.dblclick();
  await expect(slides(page)).toHaveCount(3);

  await page.getByRole("button", { name: "Remove all" }).click();
  await page.reload();
  await undo?.click();
  await expect(slides(page)).toHaveCount(3);
  await page.getByRole("button", { name: "Remove all" }).click();
  await page.getByRole("button", { name: "Delete for good" }).click();
  expect(await page.evaluate(() => JSON.stringify(localStorage))).not.toContain("Bagel");
});

test("a speaker's edits reach the screen and the exports, and digits pick their own slides", async ({
  page,
}) => {
  await pinTwo(page);
  const title = "Why one more Bool turns a cheap existential into a heap allocation, every time";
  await page.getByLabel("Title").fill(title);
  await page.getByLabel("Swift source").fill("var toasted: Bool\n".repeat(60));
  await page.locator(".stage-tools summary").click();
  const { text } = await download(page.getByRole("button", { name: "This step as SVG" }));
  expect(text).toContain(`>${title}</text>`);
  expect(text).toContain(">toasted<");

  await page.setViewportSize({ width: 1280, height: 720 });
  await page.goto("./#/tour?item=mine&o.present=1");
  await settled(page);
  expect(await projectionFaults(page)).toEqual([]);
  await page.keyboard.press("2");
  await page.keyboard.press("5");
  await expect(page).toHaveURL(/item=mine&scene=2/);
});

test("the lookup is pinned like any scene", async ({ page }) => {
  await openSample(
    page,
    "teaching-debug",
    "conformances",
    "scene=lookup&o.type=Cafe.Cookie&o.protocol=Cafe.Priced",
  );
  await page.getByRole("button", { name: "Pin" }).click();
  await page.goto("./#/tour?item=mine&step=99");
  await expect(page.getByRole("img", { name: "Heatmap: Cookie as? any Priced" })).toContainText(
    "witness table",
  );
});
