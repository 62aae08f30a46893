// Links into samples and private apps, good and bad.

import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { drop, expect, fixture, opened, openFiles, openSample, root, rows, test, visit } from "../support";

test("a link into a private app asks for the file, and then goes there", async ({ page }) => {
  const binary = fixture("formats/built/universal");
  await openFiles(page, binary);
  await page.getByLabel("Architecture").selectOption("x86_64");
  await expect(page.locator(".heading")).toContainText("x86_64");
  await visit(page, "Conformances");
  await page.getByRole("button", { name: "lookup" }).click();
  await page.getByRole("slider").press("End");
  const [link, caption] = [page.url(), await page.locator(".stage-caption").textContent()];

  await page.reload();
  await expect(page.getByRole("heading", { name: "Drop universal to follow this link" })).toBeVisible();
  await drop(page, binary);
  await expect(page.locator(".stage-caption")).toHaveText(caption ?? "");
  await expect(page.getByLabel("Architecture")).toHaveValue("x86_64");
  expect(page.url()).toBe(link);
});

test("Back and Forward move between a sample and a dropped app", async ({ page }) => {
  await openSample(page, "teaching-release", "conformances");
  await drop(page, fixture("formats/built/client"));
  await opened(page, "client");
  await page.goBack();
  await opened(page, "teaching-release.zip");
  await expect(page.getByText("in Cafe")).toBeVisible();
  await page.goForward();
  await opened(page, "client");
});

test("a link and the stored settings of version 0.1 open", async ({ page }) => {
  const talk = await readFile(join(root, "app/e2e/tests/running-order-1.json"), "utf8");
  await page.addInitScript((talk) => {
    localStorage.setItem("swiftscope-theme", "dark");
    localStorage.setItem("swiftscope-running-order", talk);
  }, talk);
  await page.goto("./#/conformances?file=large.ipa&image=1&o.list=protocols&search=Hash");
  await expect(page.locator("html")).toHaveAttribute("data-theme", "dark");
  await drop(page, join(root, "public/samples/large.ipa"));
  await expect(page.getByText("in DesignKit")).toBeVisible();
  await expect(rows(page).first()).toContainText("Hashable");
  await expect(page).toHaveURL(/build=[0-9A-F]{8}-.*image=DesignKit/);
  await page.goto("./#/tour?item=mine");
  await expect(page.getByRole("navigation", { name: "Slides" }).getByRole("link")).toHaveCount(2);
});

test("the image and the modules are in the link, and outlast the tour", async ({ page }) => {
  await openSample(page, "large", "types");
  await page.getByLabel("Image").selectOption("Bazaar");
  await page.locator("summary", { hasText: "All modules" }).click();
  await page.getByRole("checkbox", { name: "Checkout" }).check();
  await visit(page, "Tour");
  await visit(page, "Types");
  await expect(page).toHaveURL(/image=Bazaar&module=Checkout/);
  await expect(rows(page).first()).toContainText("Checkout");
});

test("Back returns to the place in the Overview", async ({ page }) => {
  await page.setViewportSize({ width: 1200, height: 400 });
  await openSample(page, "teaching-debug");
  const pane = page.getByRole("article", { name: "Overview" });
  await pane.evaluate((it) => it.scrollTo(0, 300));
  await visit(page, "Types");
  await page.goBack();
  await expect.poll(() => pane.evaluate((it) => it.scrollTop)).toBe(300);
});

test("a stale or malformed link gives a message and a working page", async ({ page }) => {
  await page.goto("./#/types?sample=gone");
  await expect(page.getByRole("alert").filter({ hasText: "no sample called “gone”" })).toBeVisible();
  await expect(page.getByRole("heading", { name: "Drop an app here" })).toBeVisible();

  const cases: [string, RegExp][] = [
    ["nowhere?sample=teaching-debug", /“nowhere” means nothing/],
    ["conformances?sample=teaching-debug&step=-1&%zz", /“step=-1” means nothing/],
    ["conformances?sample=teaching-debug&image=99", /no such image/],
    ["conformances?sample=teaching-debug&o.page-size=3", /page size/i],
    ["conformances?sample=teaching-debug&arch=x86_64", /no x86_64 code/],
    ["types?sample=teaching-debug&item=<script>", /no .*<script>/],
  ];
  for (const [link, message] of cases) {
    await page.goto(`./#/${link}`);
    await expect(page.getByRole("alert").filter({ hasText: message }).first()).toBeVisible();
    await visit(page, "Conformances");
    await expect(page.getByRole("img", { name: /Heatmap/ })).toBeVisible();
    await expect(rows(page).first()).toContainText("Cafe");
  }
});

test("a step beyond the last shows the last", async ({ page }) => {
  await openSample(page, "teaching-debug", "conformances", "scene=lookup&step=4000000000");
  const slider = page.getByRole("slider");
  await expect(slider).toHaveValue((await slider.getAttribute("max")) ?? "");
});

test("a held key stays under the browsers' limit on addresses, and the last one is written", async ({
  page,
}) => {
  await openSample(page, "large", "conformances");
  const { written, seconds } = await page.locator('header input[type="search"]').evaluate((field) => {
    let written = 0;
    history.replaceState = (...change) => {
      written++;
      History.prototype.replaceState.apply(history, change);
    };
    const start = performance.now();
    for (let length = 1; length <= 120; length++) {
      (field as HTMLInputElement).value = `${"a".repeat(length)}z`;
      field.dispatchEvent(new Event("input", { bubbles: true }));
    }
    return { written, seconds: Math.ceil((performance.now() - start) / 1000) };
  });
  expect(written).toBeLessThanOrEqual(8 * seconds);
  await expect(page).toHaveURL(/search=a{120}z/);
});

test("Back leaves a half-typed field of the lookup", async ({ page }) => {
  await openSample(page, "teaching-debug", "conformances");
  await page.getByRole("button", { name: "lookup" }).click();
  const field = page.getByRole("combobox", { name: "Type", exact: true });
  // What Chromium sends when a suggestion is chosen.
  await field.evaluate((it) => it.dispatchEvent(new Event("keydown", { bubbles: true })));
  await field.pressSequentially("Ba");
  await page.goBack();
  await expect(field).toHaveCount(0);
  await visit(page, "Types");
  await expect(rows(page).first()).toBeVisible();
});
