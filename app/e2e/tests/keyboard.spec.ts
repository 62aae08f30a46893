// Whole tasks without a pointer, and what a screen reader is told on the way.

import type { Locator, Page } from "@playwright/test";
import { expect, opened, openSample, rows, settled, test } from "../support";

const MOST_TAB_STOPS = 80;

async function press(page: Page, key: string): Promise<void> {
  await page.keyboard.press(key);
  await settled(page);
}

async function tabTo(control: Locator, key = "Tab"): Promise<void> {
  const hasFocus = () => control.evaluate((it) => it === document.activeElement);
  for (let stop = 0; stop < MOST_TAB_STOPS && !(await hasFocus()); stop++) {
    await control.page().keyboard.press(key);
  }
  await expect(control).toBeFocused();
}

/** Presses a key, and returns the new text of the live regions. One that appears with its text is not read out. */
async function heard(page: Page, key: string): Promise<string> {
  const before = await page.evaluateHandle(() =>
    [...document.querySelectorAll("[aria-live], [role='status']")].map((it) => ({
      it,
      text: it.textContent,
    })),
  );
  await press(page, key);
  return before.evaluate((regions) =>
    regions
      .filter(({ it, text }) => it.isConnected && it.checkVisibility() && it.textContent !== text)
      .map(({ it }) => it.textContent)
      .join(""),
  );
}

test("from the landing page to a heatmap's page, its table and its picture", async ({ page }) => {
  await page.goto("./");
  await tabTo(page.getByRole("link", { name: /Large app/ }));
  await press(page, "Enter");
  await opened(page, "large.ipa");
  await expect(page.getByRole("main")).toBeFocused();

  await tabTo(page.getByRole("link", { name: "Conformances", exact: true }), "Shift+Tab");
  await press(page, "Enter");
  await tabTo(page.getByRole("button", { name: "Skip to the content" }), "Shift+Tab");
  await expect(page.getByRole("button", { name: "Skip to the content" })).toBeInViewport();
  await press(page, "Enter");
  await expect(page.getByRole("main")).toBeFocused();

  await tabTo(page.getByRole("img", { name: /Heatmap/ }));
  const [, address, count] =
    /Page at (0x[\da-f]+)\nDescriptors: (\d+)/.exec(await heard(page, "ArrowRight")) ?? [];
  await tabTo(page.getByRole("button", { name: "Table" }));
  await press(page, "Space");
  await expect(page.getByRole("row", { name: `${address} ${count} ` })).toBeVisible();

  const menu = page.locator("summary", { hasText: "Save picture" });
  await tabTo(menu);
  await press(page, "Enter");
  await tabTo(page.getByRole("button", { name: "As SVG" }));
  await Promise.all([page.waitForEvent("download"), press(page, "Enter")]);
  await expect(menu).toBeFocused();
});

test("from a list to a scene's steps and boxes", async ({ page }) => {
  await openSample(page, "teaching-debug", "functions", "search=Sales.swift");
  await tabTo(page.getByRole("listbox"));
  await press(page, "ArrowDown");
  await expect(rows(page).nth(1)).toHaveAttribute("aria-selected", "true");

  await tabTo(page.locator(".stage-drawing > svg"));
  expect(await heard(page, "ArrowRight")).toBe(await page.locator(".stage-caption[aria-live]").textContent());
  const box = await heard(page, "ArrowDown");
  expect(box).not.toBe("");
  await expect(page.locator(".stage-inspector code")).toHaveText(box);
  await press(page, "Escape");
  await expect(page.locator(".stage-inspector")).toBeHidden();
});

test("a lookup's captions are read out", async ({ page }) => {
  await openSample(page, "teaching-debug", "conformances", "scene=lookup");
  expect(await heard(page, "ArrowRight")).toBe(await page.locator(".stage-caption").textContent());
});

test("the tour's captions are read out, also where one kind of slide gives way to another", async ({
  page,
}) => {
  for (const mode of ["", "&o.present=1"]) {
    await page.goto(`./#/tour?item=conformances&scene=try${mode}`);
    await settled(page);
    for (const key of ["ArrowLeft", "ArrowLeft", "ArrowRight", "ArrowRight"]) {
      expect(await heard(page, key)).toContain(await page.locator(".stage-caption[aria-live]").textContent());
    }
  }
});

test("presenter mode and its dialog take the focus and give it back", async ({ page }) => {
  await page.goto("./#/tour?item=conformances&scene=try");
  await tabTo(page.getByRole("button", { name: "Present" }));
  await press(page, "Enter");
  await expect(page.getByRole("main")).toBeFocused();
  const keys = page.getByRole("button", { name: "Keys" });
  await tabTo(keys);
  await press(page, "Enter");
  await expect(page.getByRole("dialog")).toBeFocused();
  await press(page, "Escape");
  await expect(keys).toBeFocused();
  await press(page, "Escape");
  await expect(page.getByRole("navigation", { name: "Chapters" })).toBeVisible();
  await expect(page.getByRole("main")).toBeFocused();
});

test("each heatmap has a table, whose descriptors add up to the app's conformances", async ({ page }) => {
  for (const route of [
    "overview?sample=large",
    "conformances?sample=large&scene=lookup",
    "tour?item=conformances&scene=ordering",
  ]) {
    await page.goto(`./#/${route}`);
    await settled(page);
    await page.getByText("Show as a table").press("Enter");
    const section = page.locator(".table-form .section").first();
    await section.getByRole("button", { name: /more rows/ }).press("Enter");
    await settled(page);
    const counts = await section.locator("td:nth-child(2)").allTextContents();
    expect(
      counts.reduce((sum, text) => sum + Number(text.replace(",", "")), 0),
      route,
    ).toBe(8200);
  }
});
