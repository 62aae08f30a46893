import type { Page } from "@playwright/test";
import { expect, openSample, rows, settled, test } from "../support";
import { picture } from "../support/stage";

/** Items of the teaching app that have every scene of their view between them. */
const ITEMS: Record<string, Record<string, string[]>> = {
  types: { Order: ["memory", "copy"], Bagel: ["existential", "array"], Member: ["runtime"] },
  dispatch: {
    Drink: ["vtable", "static", "compare"],
    "Cookie: Priced": ["existential", "generic"],
    MenuScreen: ["message", "loop", "ivars"],
  },
  functions: {
    "issue(_:)": ["frame"],
    "prepare(_:cents:)": ["async"],
    "thank(_:)": ["reference"],
    "bell()": ["no-context"],
  },
  closures: {
    "receipt(for:note:)": ["escaping"],
    "tally(on:)": ["box"],
  },
};

const slider = (page: Page) => page.getByRole("slider", { name: "Step" });

/** Opens a scene of the row with that title, and returns the link to its first step. */
async function openScene(page: Page, view: string, title: string, scene: string): Promise<string> {
  await openSample(page, "teaching-debug", view, `search=${encodeURIComponent(title)}`);
  await rows(page)
    .filter({ has: page.getByTitle(title, { exact: true }) })
    .first()
    .click();
  await expect(page).toHaveURL(/item=/);
  const link = `${page.url()}&scene=${scene}`;
  await page.goto(link);
  await settled(page);
  return link;
}

async function expectStep(page: Page, step: number): Promise<string> {
  await expect(slider(page)).toHaveValue(String(step));
  return picture(page);
}

for (const [view, items] of Object.entries(ITEMS)) {
  for (const [title, scenes] of Object.entries(items)) {
    test(`${view}: each step of ${title} looks the same forward, back and by link`, async ({ page }) => {
      const firstPictures = new Set<string>();
      for (const scene of scenes) {
        const link = await openScene(page, view, title, scene);
        const last = Number(await slider(page).getAttribute("max"));
        const pictures = [await expectStep(page, 0)];
        firstPictures.add(pictures.join());
        for (let step = 1; step <= last; step++) {
          await page.getByRole("button", { name: "Next step" }).click();
          pictures.push(await expectStep(page, step));
        }
        expect(last, scene).toBeGreaterThan(0);
        expect(new Set(pictures).size, `each step of ${scene} differs`).toBe(last + 1);
        for (let step = last - 1; step >= 0; step--) {
          await page.keyboard.press("PageUp");
          expect(await expectStep(page, step), `${scene}, back to ${step}`).toBe(pictures[step]);
        }
        // The address follows quick steps up to a second later, and would overwrite the link.
        await expect(page).not.toHaveURL(/step=/);
        await page.goto(`${link}&step=${last + 1}`);
        await page.reload();
        await settled(page);
        expect(await expectStep(page, last), `${scene}, by link`).toBe(pictures[last]);
      }
      expect(firstPictures.size).toBe(scenes.length);
    });
  }
}

test("a cell tells its whole text, by pointer and by keyboard", async ({ page }) => {
  await openScene(page, "types", "Order", "memory");
  await page.locator('[data-layer="cell"]', { hasText: "customer" }).first().click();
  const words = page.locator(".stage-inspector code");
  await expect(words).toContainText("+0 · customer · Customer · 8 B");
  await page.locator(".stage-drawing svg").press("ArrowDown");
  await expect(words).toContainText("+8 · note · String · 16 B");
  await page.keyboard.press("ArrowUp");
  await page.locator(".stage-inspector").getByRole("button", { name: "Open" }).click();
  await expect(page.getByRole("region", { name: "Customer in memory" })).toBeVisible();
});

test("a link to a scene or a choice that the row lacks says what is on offer", async ({ page }) => {
  const link = await openScene(page, "types", "Ticket", "kopy");
  await expect(page.locator(".scenes [role=alert]")).toContainText(
    "no scene “kopy” here. On offer: memory, copy",
  );
  await expect(page.locator(".stage")).toHaveCount(0);
  await page.goto(link.replace("scene=kopy", "scene=array&o.count=7"));
  await expect(page.locator(".scenes [role=alert]")).toContainText("no count “7”. On offer: 3, 100");
});

test("a scene stays from row to row, and gives way in a row that lacks it", async ({ page }) => {
  await openScene(page, "types", "Member", "runtime");
  await page.getByRole("searchbox").first().fill("Ticket");
  await expect(page.getByRole("region", { name: "Ticket in memory" })).toBeVisible();
  await expect(page).not.toHaveURL(/scene=/);
});

test("dragging the slider holds a copied value on its way, and play runs to the end", async ({ page }) => {
  await openScene(page, "types", "Order", "copy");
  const last = Number(await slider(page).getAttribute("max"));
  const track = await slider(page).boundingBox();
  if (!track) throw new Error("the slider is not on show");
  const moveTo = (position: number) =>
    page.mouse.move(track.x + 9.5 + ((track.width - 19) * position) / last, track.y + track.height / 2);
  const chips = page.locator('[data-layer="chip"]');
  await moveTo(0);
  await page.mouse.down();
  await moveTo(1.4);
  await expect(chips.first()).toContainText("Customer");
  const early = await chips.first().boundingBox();
  await moveTo(1.7);
  await expect.poll(async () => (await chips.first().boundingBox())?.x).toBeGreaterThan((early?.x ?? 0) + 50);
  await page.mouse.up();
  await expectStep(page, 2);
  await expect(chips).toHaveCount(0);

  await slider(page).fill(String(last - 2));
  await page.getByRole("button", { name: "Play" }).click();
  await expectStep(page, last);
  await expect(page.getByRole("button", { name: "Play" })).toBeVisible();
});

test("values travel, forward and back, only where motion is welcome", async ({ page }) => {
  const link = await openScene(page, "types", "Order", "copy");
  const travels = async (key: string, step: number) => {
    await page.evaluate(() => {
      document.body.dataset.travelled = "no";
      new MutationObserver(() => {
        if (document.querySelector('[data-layer="chip"]')) document.body.dataset.travelled = "yes";
      }).observe(document.body, { subtree: true, childList: true });
    });
    await page.keyboard.press(key);
    await expectStep(page, step);
    await settled(page);
    await expect(page.locator('[data-layer="chip"]')).toHaveCount(0);
    return page.locator("body").getAttribute("data-travelled");
  };
  await page.goto(`${link}&step=2`);
  await expectStep(page, 1);
  expect(await travels("ArrowRight", 2)).toBe("no");
  await page.emulateMedia({ reducedMotion: "no-preference" });
  expect([await travels("ArrowLeft", 1), await travels("ArrowRight", 2)]).toEqual(["yes", "yes"]);
});

test("offsets and instructions show once they are turned on, also after a reload", async ({ page }) => {
  await openScene(page, "dispatch", "Drink", "vtable");
  const stage = page.locator(".stage-nodes");
  await expect(stage).toContainText("cents()");
  await expect(stage).not.toContainText(/ldr|\+\d/);
  await page.getByLabel("Offsets and instructions").check();
  await page.reload();
  await expect(stage).toContainText(/ldr x8/);
  await expect(stage).toContainText(/\+\d/);
});

test("a sample opens on a row that teaches, until the reader ranks the list", async ({ page }) => {
  await openSample(page, "teaching-debug", "closures");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("receipt(for:note:)");
  await openSample(page, "teaching-debug", "types", "sort=size");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Week");
});
