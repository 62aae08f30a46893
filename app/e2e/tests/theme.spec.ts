import { expect, test } from "../support";

test("the theme follows the system until it is switched, and then outlasts a reload", async ({ page }) => {
  await page.emulateMedia({ colorScheme: "dark" });
  await page.goto("./");
  await page.getByRole("button", { name: "Switch to the light theme" }).click();
  await expect(page.getByRole("button", { name: "Switch to the dark theme" })).toBeVisible();
  for (const colorScheme of ["light", "dark"] as const) {
    await page.emulateMedia({ colorScheme });
    // The page hears of the change before its next frame.
    await page.evaluate(() => new Promise(requestAnimationFrame));
  }
  await page.reload();
  await expect(page.locator("body")).toHaveCSS("background-color", "rgb(255, 255, 255)");
});
