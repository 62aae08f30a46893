// What a user does to the page.

import { readFile } from "node:fs/promises";
import { expect, type Locator, type Page } from "@playwright/test";

/** Drags files or folders from the desktop onto the page, or onto one element of it. */
export async function drop(page: Page, files: string | string[], target?: Locator): Promise<void> {
  await page.locator(".shell").waitFor();
  const box = await target?.boundingBox();
  const point = box ? { x: box.x + box.width / 2, y: box.y + box.height / 2 } : { x: 200, y: 200 };
  const data = { items: [], files: [files].flat(), dragOperationsMask: 1 };
  const session = await page.context().newCDPSession(page);
  for (const type of ["dragEnter", "dragOver", "drop"] as const) {
    await session.send("Input.dispatchDragEvent", { type, ...point, data });
  }
  await session.detach();
}

/** Waits until the app with that name is the open one. */
export async function opened(page: Page, name: string | RegExp): Promise<void> {
  await expect(page.locator(".app-controls > strong")).toHaveText(name);
  await expect(page.locator(".loading-card")).toHaveCount(0);
}

/** Loads the page and drops files on it. */
export async function openFiles(page: Page, files: string | string[]): Promise<void> {
  await page.goto("./");
  await drop(page, files);
  await opened(page, /./);
}

/** Follows a link into a sample. `query` holds further keys of the route, such as `search=Order`. */
export async function openSample(page: Page, sample: string, view = "overview", query = ""): Promise<void> {
  await page.goto(`./#/${view}?sample=${sample}${query && `&${query}`}`);
  await opened(page, /./);
  await settled(page);
}

/** Clicks a view in the side bar. */
export async function visit(page: Page, view: string): Promise<void> {
  const link = page.getByRole("navigation", { name: "Views" }).getByRole("link", { name: view });
  await link.click();
  await expect(link).toHaveAttribute("aria-current", "page");
}

/** Waits until no question is under way. One answer often leads to the next question, hence several frames. */
export async function settled(page: Page): Promise<void> {
  await page.evaluate(untilQuiet);
}

/** The part of `settled` that runs in the page. */
export async function untilQuiet(): Promise<void> {
  for (let quiet = 0; quiet < 6; ) {
    await new Promise(requestAnimationFrame);
    quiet = document.querySelector(".working, .loading-card, #splash") ? 0 : quiet + 1;
  }
}

/** The file that clicking `button` saves. */
export async function download(button: Locator): Promise<{ name: string; bytes: Buffer; text: string }> {
  const [saved] = await Promise.all([button.page().waitForEvent("download"), button.click()]);
  const bytes = await readFile(await saved.path());
  return { name: saved.suggestedFilename(), bytes, text: bytes.toString() };
}

/** The rows of the list that are in sight. */
export function rows(page: Page): Locator {
  return page.getByRole("listbox").getByRole("option");
}
