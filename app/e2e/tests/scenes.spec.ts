import type { Page } from "@playwright/test";
import { download, expect, openSample, rows, settled, test } from "../support";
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
    "receipt(for:note:)": ["pair", "escaping", "non-escaping"],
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

test("a step is saved as SVG and as PNG", async ({ page }) => {
  await openScene(page, "types", "Ticket", "memory");
  const svg = await download(page.getByRole("button", { name: "Save this step as SVG" }));
  expect(svg.name).toBe("Ticket-in-memory-1.svg");
  expect(svg.text).toContain(">isTakeaway<");
  expect(svg.text).not.toContain("var(--");
  const { bytes } = await download(page.getByRole("button", { name: "Save this step as PNG" }));
  expect(bytes.toString("latin1", 1, 4)).toBe("PNG");
  expect(bytes.readUInt32BE(16)).toBe(3 * Number(/width="(\d+)"/.exec(svg.text)?.[1]));
});

test("play runs to the end, and values glide only where motion is welcome", async ({ page }) => {
  const link = await openScene(page, "types", "Order", "copy");
  const glides = async (reducedMotion: "reduce" | "no-preference") => {
    await page.emulateMedia({ reducedMotion });
    await page.goto(`${link}&step=2`);
    await expectStep(page, 1);
    await page.keyboard.press("ArrowRight");
    return page.locator(".stage-glide").first();
  };
  await expect(await glides("reduce")).toHaveCSS("animation-duration", "0s");
  await expect(await glides("no-preference")).not.toHaveCSS("animation-duration", "0s");

  const last = Number(await slider(page).getAttribute("max"));
  await slider(page).fill(String(last - 2));
  await page.getByRole("button", { name: "Play" }).click();
  await expectStep(page, last);
  await expect(page.getByRole("button", { name: "Play" })).toBeVisible();
});
