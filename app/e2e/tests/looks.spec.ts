// Every view in both themes: accessible, and with no sideways scrolling on a phone.

import AxeBuilder from "@axe-core/playwright";
import { expect, settled, test } from "../support";

const ROUTES = [
  "",
  "overview?sample=teaching-debug",
  "conformances?sample=teaching-debug&o.list=all",
  "conformances?sample=teaching-debug&scene=order-file",
  "conformances?sample=teaching-debug&scene=lookup",
  ...["types", "dispatch", "functions", "casts", "closures", "compare"].map(
    (view) => `${view}?sample=teaching-debug`,
  ),
];

for (const [colorScheme, width] of [
  ["light", 1440],
  ["dark", 390],
] as const) {
  test(`every view is accessible and fits, ${colorScheme} at ${width} px`, async ({ page }) => {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 900 });
    for (const route of ROUTES) {
      await page.goto(`./#/${route}`);
      await settled(page);
      const { violations } = await new AxeBuilder({ page }).options({ preload: false }).analyze();
      const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
      const found = serious.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}`));
      expect.soft(found, route).toEqual([]);
      const overflow = (element: Element) => element.scrollWidth - element.clientWidth;
      for (const frame of await page.locator("html, .pane").all())
        expect.soft(await frame.evaluate(overflow), route).toBe(0);
    }
  });
}

test("the theme follows the system until it is switched, and then outlasts a reload", async ({ page }) => {
  await page.emulateMedia({ colorScheme: "dark" });
  await page.goto("./");
  await page.getByRole("button", { name: "Switch to the light theme" }).click();
  await page.reload();
  await expect(page.locator("body")).toHaveCSS("background-color", "rgb(255, 255, 255)");
});
