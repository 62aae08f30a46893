// For tests that allow the service worker: `test.use({ serviceWorkers: "allow" })`.

import { expect, type Page } from "@playwright/test";
import { type Site, unreachable } from "./server";

/** Visits the landing page, and waits until it says that the build is stored. */
export async function visitOnce(page: Page): Promise<void> {
  await page.goto("./");
  await expect(page.getByText("Works offline")).toBeVisible();
}

/** Visits once and leaves. Then the host goes away, which cuts off the service worker as well as the page. */
export async function goOffline(page: Page, site: Site): Promise<void> {
  await visitOnce(page);
  await page.goto("about:blank");
  site.answerWith(unreachable);
}
