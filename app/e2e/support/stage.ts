// What the stage shows, as the browser has laid it out.

import type { Page } from "@playwright/test";

/** Every element of the drawing with its attributes and text, and the words under it. */
export function picture(page: Page): Promise<string> {
  return page.evaluate(() => {
    const describe = (element: Element) => {
      const attributes = [...element.attributes].filter(({ value }) => value !== "");
      const own = attributes.map(({ name, value }) => `${name}=${value}`).sort();
      return `${element.tagName} ${own.join(" ")} ${element.tagName === "text" ? element.textContent : ""}`;
    };
    const drawn = [...document.querySelectorAll(".stage-nodes *")].map(describe);
    return [...drawn, document.querySelector(".stage-words")?.textContent].join("\n");
  });
}

/** What is wrong with the screen in presenter mode: scrolling, and text that is small, clipped or covered. */
export function projectionFaults(page: Page): Promise<string[]> {
  return page.evaluate(() => {
    const faults: string[] = [];
    const all = (selector: string) => [...document.querySelectorAll<SVGTextElement>(selector)];
    const inside = (inner: DOMRect, outer: DOMRect) =>
      inner.left >= outer.left - 1 &&
      inner.right <= outer.right + 1 &&
      inner.top >= outer.top - 1 &&
      inner.bottom <= outer.bottom + 1;

    for (const element of all("html, .presenter")) {
      const spills =
        element.scrollWidth > element.clientWidth + 1 || element.scrollHeight > element.clientHeight + 2;
      if (spills) faults.push(`too little room in ${element.tagName}`);
    }
    const texts = all('.stage-nodes > :not([data-layer="pages"]) text');
    if (texts.length === 0) faults.push("the slide is empty");
    for (const text of texts) {
      const size = Number.parseFloat(getComputedStyle(text.firstElementChild ?? text).fontSize);
      const isAside = text.closest('[data-id^="tally "], [data-id="note"]');
      if (!isAside && size * (text.getScreenCTM()?.a ?? 0) < 23.8) faults.push(`small: ${text.textContent}`);
      const box = text.parentElement?.querySelector("path")?.getBoundingClientRect();
      if (box && !inside(text.getBoundingClientRect(), box))
        faults.push(`out of its box: ${text.textContent}`);
    }

    const others = all('.presenter :is([data-layer="pages"], footer > *)');
    const boxes = [...texts, ...others].map((it) => ({ it, rect: it.getBoundingClientRect() }));
    for (const [index, { it, rect }] of boxes.entries()) {
      if (!inside(rect, new DOMRect(0, 0, innerWidth, innerHeight)))
        faults.push(`clipped: ${it.textContent}`);
      for (const other of boxes.slice(index + 1)) {
        const across = Math.min(rect.right, other.rect.right) - Math.max(rect.left, other.rect.left);
        const down = Math.min(rect.bottom, other.rect.bottom) - Math.max(rect.top, other.rect.top);
        if (across > 1 && down > 1) faults.push(`${it.textContent} overlaps ${other.it.textContent}`);
      }
    }
    return faults;
  });
}
