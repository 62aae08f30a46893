// Every view passes axe-core in both themes, shows the focus at each tab stop, and fits a phone.

import AxeBuilder from "@axe-core/playwright";
import type { Page } from "@playwright/test";
import { drop, expect, fixture, openFiles, settled, test, visit } from "../support";

type Arrange = (page: Page) => Promise<unknown>;

const SAMPLE = "sample=teaching-debug";
const CONTRAST = ["color-contrast", "link-in-text-block"];

/** Follows a link, and then clicks what has these texts. */
function at(route: string, ...clicks: string[]): Arrange {
  return async (page) => {
    await page.goto(`./#/${route}`);
    for (const text of clicks) {
      await settled(page);
      await page.getByText(text, { exact: true }).first().click();
    }
  };
}

/** Opens one build of fixtures/regression, and compares it with another. */
function comparing(own: string, ...other: string[]): Arrange {
  const built = (name: string) => fixture(`regression/built/${name}`);
  return async (page) => {
    await openFiles(page, built(own));
    await visit(page, "Compare");
    await drop(page, other.map(built), page.getByRole("region", { name: "Open another build" }));
    await page.getByRole("region", { name: "Changes" }).waitFor();
  };
}

const VIEWS: Record<string, Record<string, Arrange>> = {
  "the landing page and the Overview": {
    landing: at(""),
    overview: at(`overview?${SAMPLE}`, "Show as a table"),
    "saved report": at("overview?sample=swiftlint"),
    "problems and a notice": async (page) => {
      await openFiles(page, [fixture("formats/built/x86_64"), fixture("formats/built/archive.a")]);
      await drop(page, fixture("formats/built/object.o"));
      await page.locator(".notice").waitFor();
      await page.getByText("1 problem").click();
    },
  },
  Launch: { costs: at(`launch?${SAMPLE}`) },
  Conformances: {
    heatmap: at(`conformances?${SAMPLE}&o.list=all`, "Table", "Save picture"),
    "order file": at(`conformances?${SAMPLE}&scene=order-file`),
    lookup: at(`conformances?${SAMPLE}&scene=lookup&step=4`),
  },
  "the lists and their scenes": {
    types: at(`types?${SAMPLE}&search=Order`, "Full name", "All modules"),
    dispatch: at(`dispatch?${SAMPLE}&step=2`),
    functions: at(`functions?${SAMPLE}&step=2`),
    casts: at(`casts?${SAMPLE}`),
    closures: at(`closures?${SAMPLE}&step=2`),
  },
  Compare: {
    invitation: at(`compare?${SAMPLE}`),
    changes: comparing("old", "new"),
    relink: comparing("new", "new-ordered", "new.order"),
  },
  "the tour": {
    scene: at("tour?item=compiler&scene=vtable&step=2", "Credits"),
    heatmap: at("tour?item=conformances&scene=scan&step=3"),
    "running order": at("tour?item=compiler&scene=vtable", "Pin", "Running order"),
  },
  "presenter mode": {
    scene: at("tour?item=compiler&scene=vtable&step=2&o.present=1"),
    heatmap: at("tour?item=conformances&scene=ordering&step=2&o.present=1"),
    keys: at("tour?item=conformances&scene=try&o.present=1", "? Keys"),
  },
};

async function seriousViolations(page: Page, choose = (axe: AxeBuilder) => axe): Promise<string[]> {
  await settled(page);
  // A notice fades in, and has no colours to judge until it has.
  await page.evaluate(() => Promise.allSettled(document.getAnimations().map((it) => it.finished)));
  const axe = new AxeBuilder({ page })
    .setLegacyMode()
    .options({ preload: false, resultTypes: ["violations"] });
  const { violations } = await choose(axe).analyze();
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`));
}

/** Tabs once around the page, and names the controls that it misses or that do not show the focus. */
async function tabFaults(page: Page): Promise<string[]> {
  const walk = await page.evaluateHandle(() => {
    const scope = document.querySelector("dialog[open]") ?? document;
    const controls = [
      ...scope.querySelectorAll("a[href], button, input, select, textarea, summary, [tabindex='0']"),
    ];
    const reachable = controls.filter((it) => it.checkVisibility() && !it.matches(":disabled"));
    const faults = new Map(reachable.map((it) => [it, "never reached"]));
    const isRinged = (it: Element | null) => it && getComputedStyle(it).outlineStyle !== "none";
    const note = () => {
      const focused = document.activeElement;
      if (!focused || !faults.has(focused)) return;
      const row = focused.querySelector("[aria-selected='true']");
      const isShown =
        isRinged(focused.matches("[type='file']") ? focused.closest("label") : focused) ||
        (row && getComputedStyle(row).boxShadow !== "none");
      if (isShown) faults.delete(focused);
      else faults.set(focused, "shows no focus");
    };
    addEventListener("focusin", note);
    return { faults, stops: reachable.length };
  });
  // Some stops are the browser's own: the page as a whole, and whatever scrolls.
  const presses = (await walk.evaluate(({ stops }) => stops)) + 6;
  for (let press = 0; press < presses; press++) await page.keyboard.press("Tab");
  return walk.evaluate(({ faults }) =>
    [...faults]
      .filter(([it]) => it.isConnected)
      .map(([it, fault]) => `${fault}: ${it.outerHTML.slice(0, 160)}`),
  );
}

/** What scrolls sideways, or holds a menu that reaches out of the window. */
function tooWide(page: Page): Promise<string[]> {
  return page.evaluate(() => {
    const all = (selector: string) => [...document.querySelectorAll(selector)];
    const scrolling = all("html, .pane, .tour, .presenter").filter((it) => it.scrollWidth > it.clientWidth);
    const outside = all(".menu-panel, dialog[open]").filter((it) => {
      const { left, right } = it.getBoundingClientRect();
      return left < 0 || right > innerWidth;
    });
    return [...scrolling, ...outside].map((it) => it.className || it.tagName);
  });
}

for (const [title, places] of Object.entries(VIEWS)) {
  test(`accessible in both themes, by keyboard and on a phone: ${title}`, async ({ page }) => {
    test.slow();
    for (const [name, arrange] of Object.entries(places)) {
      await page.setViewportSize({ width: 1440, height: 900 });
      await page.emulateMedia({ colorScheme: "light" });
      await arrange(page);
      await settled(page);
      await expect(page.locator(".work.failed, #crash:not(:empty)"), name).toHaveCount(0);
      expect.soft(await seriousViolations(page), `${name}, light`).toEqual([]);

      await page.emulateMedia({ colorScheme: "dark" });
      await expect(page.locator("html")).toHaveAttribute("data-theme", "dark");
      expect
        .soft(await seriousViolations(page, (axe) => axe.withRules(CONTRAST)), `${name}, dark`)
        .toEqual([]);

      await page.setViewportSize({ width: 390, height: 844 });
      expect
        .soft(await seriousViolations(page, (axe) => axe.disableRules(CONTRAST)), `${name}, phone`)
        .toEqual([]);
      expect.soft(await tooWide(page), `${name}, phone`).toEqual([]);

      await page.setViewportSize({ width: 1440, height: 900 });
      await settled(page);
      expect.soft(await tabFaults(page), `${name}, by Tab`).toEqual([]);
    }
  });
}
