// The heatmap, the order file and the lookup. SwiftLint's figures are those of fixtures/corpus/manifest.tsv.

import type { Page } from "@playwright/test";
import { corpus, download, expect, openFiles, openSample, rows, settled, test, visit } from "../support";

const heatmap = (page: Page) => page.getByRole("img", { name: /Heatmap/ });
const ordering = (page: Page, name: string) =>
  page.getByRole("group", { name: "Ordering" }).getByRole("button", { name });

/** The canvas's pixels, once they have stopped changing. */
async function pixels(page: Page): Promise<string> {
  await settled(page);
  return heatmap(page).evaluate((canvas: HTMLCanvasElement) => canvas.toDataURL());
}

async function openSwiftLint(page: Page): Promise<void> {
  await openFiles(page, corpus("swiftlint-macos"));
  await visit(page, "Conformances");
  await expect(page.getByRole("heading", { name: "7,496 conformances" })).toBeVisible();
}

async function savedSvg(page: Page): Promise<string> {
  await settled(page);
  await page.getByText("Save picture").click();
  return (await download(page.getByRole("button", { name: "As SVG" }))).text;
}

test("SwiftLint shows its heatmap under each ordering", async ({ page }) => {
  await openSwiftLint(page);
  const pictures = new Set<string>();
  for (const [name, pages] of [
    ["As linked", 60],
    ["Descriptors ordered", 48],
    ["Descriptors and slots", 26],
  ] as const) {
    await ordering(page, name).click();
    await expect(ordering(page, name)).toContainText(`${pages} pages`);
    await expect(heatmap(page)).toHaveAccessibleName(new RegExp(`7,496 conformances touches ${pages} pages`));
    pictures.add(await pixels(page));
  }
  expect(pictures.size).toBe(3);
  await expect(ordering(page, "Descriptors and slots")).toContainText("predicted, LLD only");

  await ordering(page, "As linked").click();
  expect(await savedSvg(page)).toMatch(/Descriptors<\/tspan><tspan[^>]*> +32 pages/);
  await page.getByText("Save picture").click();
  const png = await download(page.getByRole("button", { name: "As PNG" }));
  expect(png.bytes.subarray(1, 4).toString()).toBe("PNG");

  await page.getByRole("button", { name: "Table" }).click();
  await expect(page.getByRole("table").first().getByRole("row")).not.toHaveCount(0);
  await page.getByLabel("Page size").selectOption("4 KiB");
  await expect(ordering(page, "As linked")).not.toContainText("60 pages");
});

test("SwiftLint's order file downloads for each linker, after the user's own lines", async ({ page }) => {
  await openSwiftLint(page);
  await page.getByRole("link", { name: "Get the order file" }).click();
  const save = page.getByRole("button", { name: "Download" });
  await expect(page.locator(".facts")).toContainText("With this file48");
  const apple = await download(save);
  expect(apple.name).toMatch(/^swiftlint.*order/);
  expect(apple.text.match(/Mc$/gm)?.length).toBeGreaterThan(7400);
  for (const tool of ["Xcode", "SwiftPM", "Bazel"])
    await expect(page.getByRole("heading", { name: tool })).toBeVisible();

  await page.getByRole("button", { name: "LLD" }).click();
  await expect(page.locator(".facts")).toContainText("With this file26");
  const own = "# launch\r\n_main\r\n";
  await page
    .getByLabel("Merge with your order file…")
    .setInputFiles({ name: "own.order", mimeType: "text/plain", buffer: Buffer.from(own) });
  await expect(page.locator(".order-file pre")).toContainText("_main");
  const merged = await download(save);
  expect(merged.text.startsWith(own)).toBe(true);
  expect(merged.text.length).toBeGreaterThan(apple.text.length);
});

test("a page lists its conformances, by pointer and by key, as linked and ordered", async ({ page }) => {
  await openSample(page, "large", "conformances");
  for (const [name, column] of [
    ["As linked", 1],
    ["Descriptors ordered", 2],
  ] as const) {
    await ordering(page, name).click();
    await heatmap(page).click({ position: { x: 8, y: 30 } });
    await heatmap(page).press("ArrowRight");
    const number = Number(/page%3A(\d+)/.exec(page.url())?.[1]);
    await page.getByRole("button", { name: "Table" }).click();
    const row = page.getByRole("row", { name: `0x${(number * 16384).toString(16)}` });
    const count = await row.getByRole("cell").nth(column).textContent();
    await expect(page.locator(".tally")).toHaveText(`${count} of 8,200 conformances`);
    await expect(rows(page).first()).toContainText(" · ");
    await page.getByRole("button", { name: "Table" }).click();
  }
});

test("a module, a protocol or a search lights just its pages", async ({ page }) => {
  await openSample(page, "large", "conformances");
  const pictures = new Set([await pixels(page)]);
  await rows(page).filter({ hasText: "Checkout" }).click();
  pictures.add(await pixels(page));
  await page.getByRole("button", { name: "Protocols" }).click();
  await rows(page).filter({ hasText: "Hashable" }).first().click();
  pictures.add(await pixels(page));
  await page.getByRole("button", { name: "All", exact: true }).click();
  await page.getByRole("button", { name: "Stop narrowing to Checkout" }).click();
  await page.getByRole("searchbox").fill("Feed");
  pictures.add(await pixels(page));
  await expect(rows(page).first()).toContainText("Hashable · Feed");
  expect(pictures.size).toBe(4);
});

test("records fly to their new pages, and land in the picture that a link gives", async ({ page }) => {
  await openSample(page, "large", "conformances", "o.ordering=descriptors");
  const ordered = await pixels(page);
  await ordering(page, "As linked").click();
  const linked = await pixels(page);

  await page.emulateMedia({ reducedMotion: "no-preference" });
  await page.clock.install();
  await page.clock.pauseAt(Date.now() + 60_000);
  await ordering(page, "Descriptors ordered").click();
  const frame = () => heatmap(page).evaluate((canvas: HTMLCanvasElement) => canvas.toDataURL());
  await page.clock.runFor(400);
  expect([linked, ordered]).not.toContain(await frame());
  await page.clock.fastForward(5000);
  expect(await frame()).toBe(ordered);
});

test("the scenario says whether users pay for the scan", async ({ page }) => {
  await openSample(page, "large", "conformances");
  await expect(page.getByText(/Xcode or Instruments.*overstates/).first()).toBeVisible();
  const answers = new Set<string | null>();
  for (const option of await page.getByLabel("Scenario").getByRole("option").allTextContents()) {
    await page.getByLabel("Scenario").selectOption(option);
    answers.add(await page.locator(".card [aria-live] b").textContent());
  }
  expect([...answers]).toEqual(
    expect.arrayContaining(["They pay for the scan. ", "They do not pay for the scan. "]),
  );
});

test("a lookup sweeps every record in both layouts, and then answers from the cache", async ({ page }) => {
  await openSwiftLint(page);
  await page.getByRole("button", { name: "lookup" }).click();
  const touched = page.locator('[data-layer="pages"][data-id^="title"]');
  await expect(touched).toHaveText([/: 0 pages/, /: 0 pages/]);
  const slider = page.getByRole("slider");
  await slider.press("End");
  await expect(touched).toHaveText([/As linked: 60 pages/, /Ordered.*: 48 pages/]);
  await expect(page.locator(".stage-counters")).toContainText("7,496");
  await expect(page.locator(".stage-caption")).toContainText("cache");
  await slider.press("Home");
  await expect(touched).toHaveText([/: 0 pages/, /: 0 pages/]);
});

test("a lookup narrates no type that is not in its field", async ({ page }) => {
  await openSample(page, "teaching-debug", "conformances", "scene=lookup&o.protocol=Swift.Sequence");
  await expect(page.getByText("Enter the type of the value")).toBeVisible();
  await expect(page.getByRole("slider")).toHaveCount(0);
});

test("a lookup handles a miss, a superclass's conformance and a conditional one", async ({ page }) => {
  await openSample(
    page,
    "teaching-debug",
    "conformances",
    "scene=lookup&o.type=Cafe.Combo&o.protocol=Cafe.Priced",
  );
  await page.getByRole("slider").press("End");
  await expect(page.locator(".stage-nodes")).toContainText("if conditions hold");

  const story = async (type: string, protocol: string) => {
    for (const [label, name] of [
      ["Type", type],
      ["Protocol", protocol],
    ] as const) {
      await page.getByLabel(label, { exact: true }).fill(name);
      await page.keyboard.press("Enter");
    }
    await settled(page);
    const captions = [];
    for (let step = 0; step <= Number(await page.getByRole("slider").getAttribute("max")); step++) {
      captions.push(await page.locator(".stage-caption").textContent());
      await page.getByRole("slider").press("ArrowRight");
    }
    return captions.join("\n");
  };
  expect(await story("Cafe.Mocha", "Cafe.Brewable")).toContain("Drink");
  expect(await story("Cafe.Cookie", "Cafe.Brewable")).toContain("nil");
});
