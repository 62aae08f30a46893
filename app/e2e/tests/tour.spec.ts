import type { Page } from "@playwright/test";
import { expect, openSample, settled, test, visit } from "../support";
import { goOffline } from "../support/offline";
import { picture, projectionFaults } from "../support/stage";

const place = (page: Page) => new URLSearchParams(new URL(page.url()).hash.split("?")[1]);
const caption = (page: Page) => page.locator(".stage-caption[aria-live]");

async function open(page: Page, query = ""): Promise<void> {
  await page.goto(`./#/tour?${query}`);
  await expect(caption(page)).not.toBeEmpty();
  await settled(page);
}

async function press(page: Page, key: string): Promise<void> {
  await page.keyboard.press(key);
  await settled(page);
}

/** Presses a clicker, and says whether that led on. After quick presses the address follows within a second. */
async function clickOn(page: Page): Promise<boolean> {
  const before = page.url();
  await press(page, "PageDown");
  await page.waitForURL((url) => url.href !== before, { timeout: 15_000 }).catch(() => {});
  return page.url() !== before;
}

test.describe("offline", () => {
  test.use({ serviceWorkers: "allow" });

  test("a clicker walks every step, and all can be read at 1280×720 and at 1920×1080", async ({
    page,
    site,
  }) => {
    test.setTimeout(1_200_000);
    let [screen, otherScreen] = [
      { width: 1280, height: 720 },
      { width: 1920, height: 1080 },
    ];
    const faults: string[] = [];
    const look = async () => {
      const found = await projectionFaults(page);
      faults.push(...found.map((fault) => `${place(page)} at ${screen.width}: ${fault}`));
    };
    await page.setViewportSize(screen);
    await goOffline(page, site);
    await open(page, "o.present=1");
    const chapters = new Set<string>();
    do {
      chapters.add(place(page).get("item") ?? "calls");
      if (!(await caption(page).textContent())) faults.push(`${place(page)}: no caption`);
      await look();
      [screen, otherScreen] = [otherScreen, screen];
      await page.setViewportSize(screen);
      await settled(page);
      await look();
    } while (await clickOn(page));
    expect(faults).toEqual([]);
    expect(chapters.size).toBe(9);
  });
});

test("the tour marks the source line of each step, and runs on across stops in both directions", async ({
  page,
}) => {
  await open(page, "item=compiler&scene=vtable&step=2");
  const marked = page.locator(".source-line[aria-current]");
  await expect(marked).toContainText("override func cents()");
  await press(page, "ArrowRight");
  await press(page, "ArrowRight");
  await expect(marked).toContainText("func foam()");
  const last = await picture(page);

  await press(page, "ArrowRight");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("The same vtable, as data");
  await press(page, "ArrowLeft");
  await expect(page).toHaveURL(/step=4/);
  expect(await picture(page)).toBe(last);
});

test("presenter mode lists its keys, jumps to a chapter and is left with Escape", async ({ page }) => {
  await open(page);
  await page.getByRole("button", { name: "Present" }).click();
  await expect(page.getByRole("navigation", { name: "Views" })).toBeHidden();
  await press(page, "?");
  await expect(page.getByRole("dialog", { name: "Keys" })).toContainText("Page Down");
  await press(page, "Escape");
  await expect(page.getByRole("dialog")).toBeHidden();
  await press(page, "2");
  await press(page, "Space");
  await expect(caption(page)).toContainText("class_method");
  await press(page, "Escape");
  await expect(page.getByRole("navigation", { name: "Chapters" })).toBeVisible();
  await expect(caption(page)).toContainText("class_method");
});

test("a stale link gives a message and the start of the tour", async ({ page }) => {
  await open(page, "item=compiler&scene=gone&step=99");
  await expect(page.getByRole("alert").filter({ hasText: "out of date" })).toBeVisible();
  expect(place(page).get("item")).toBe("calls");
});

test("a stop finds its like in the open app", async ({ page }) => {
  await openSample(page, "large");
  await visit(page, "Tour");
  await page.getByRole("link", { name: "Values" }).click();
  await page.getByRole("link", { name: "Copy and borrow" }).click();
  await page.getByRole("button", { name: "Show this in my app" }).click();
  await expect(page).toHaveURL(/#\/types\?sample=large&.*item=.+&scene=copy/);
  await expect(page.locator(".stage-nodes text").first()).toBeVisible();
});

test("the tour needs no sideways scrolling on a phone", async ({ page }) => {
  await page.setViewportSize({ width: 390, height: 844 });
  await open(page, "item=calls&scene=vtable&step=3");
  for (const element of await page.locator("html, .tour").all()) {
    expect(await element.evaluate((it) => it.scrollWidth - it.clientWidth)).toBe(0);
  }
});

test("on a phone, presenter mode keeps its stage, steps by taps and can be left", async ({ page }) => {
  await page.setViewportSize({ width: 390, height: 844 });
  await open(page, "item=calls&scene=vtable&step=3&o.present=1");
  expect((await page.locator(".stage-drawing svg").boundingBox())?.height).toBeGreaterThan(200);
  expect((await page.locator('[data-id="caption"]').boundingBox())?.width).toBeGreaterThan(250);
  await page.mouse.click(350, 400);
  await expect(page).toHaveURL(/step=4/);
  await page.mouse.click(40, 400);
  await expect(page).toHaveURL(/step=3/);
  await page.getByRole("button", { name: "Leave" }).click();
  await expect(page.getByRole("navigation", { name: "Chapters" })).toBeVisible();
});

test("Space steps on after the list of keys", async ({ page }) => {
  await open(page, "item=calls&scene=vtable&step=3&o.present=1");
  await page.getByRole("button", { name: "Keys" }).click();
  await press(page, "Escape");
  await press(page, "Space");
  await expect(page).toHaveURL(/step=4/);
  await expect(page.getByRole("dialog")).toBeHidden();
});

test("the speaker's window shows the next step, and either window moves the other", async ({
  page,
  context,
}) => {
  await open(page, "item=compiler&scene=vtable&step=2&o.present=1");
  const [speaker] = await Promise.all([context.waitForEvent("page"), page.keyboard.press("s")]);
  const preview = (name: string) => speaker.getByRole("region", { name }).locator('[data-id="caption"]');
  await expect(preview("Now")).toHaveText(await caption(page).innerText());
  await expect(speaker.locator("time")).toHaveText(/^\d+:\d\d$/);
  const next = (await preview("Next").textContent()) ?? "";
  await speaker.keyboard.press("ArrowRight");
  await expect(caption(page)).toHaveText(next);
  await page.keyboard.press("ArrowRight");
  await expect(caption(page)).not.toHaveText(next);
  await expect(preview("Now")).toHaveText(await caption(page).innerText());
});

test("the scan finds its like in the open app's lookup", async ({ page }) => {
  await openSample(page, "teaching-debug");
  await visit(page, "Tour");
  await page
    .getByRole("navigation", { name: "Chapters" })
    .getByRole("link", { name: "Conformances" })
    .click();
  await page.getByRole("link", { name: "The scan" }).click();
  await page.getByRole("button", { name: "Show this in my app" }).click();
  await expect(page.locator(".stage-caption")).toContainText("The cast asks the runtime");
  await expect(page).toHaveURL(/#\/conformances.*scene=lookup/);
});
