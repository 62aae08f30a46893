// What every test imports. A test fails if the page logs an error or asks anything of another origin.

import { test as base, expect } from "@playwright/test";
import { type Site, serve } from "./server";

export * from "./actions";
export { corpus, fixture, root } from "./places";
export { expect };

interface Watch {
  /** Errors that the test brings about on purpose. */
  expectedErrors: RegExp[];
}

export const test = base.extend<Watch, { site: Site }>({
  site: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      const site = await serve();
      await use(site);
      site.close();
    },
    { scope: "worker" },
  ],
  baseURL: ({ site }, use) => use(site.url),
  expectedErrors: [
    async ({ context, site }, use) => {
      const [faults, expected]: [string[], RegExp[]] = [[], []];
      context.on("request", (request) => {
        const url = request.url();
        const isOwn = url.startsWith(site.url) || /^(blob|data):/.test(url);
        if (!isOwn || request.method() !== "GET") faults.push(`${request.method()} ${url}`);
      });
      context.on("console", (message) => {
        if (message.type() === "error") faults.push(message.text());
      });
      context.on("weberror", (error) => faults.push(String(error.error())));
      await use(expected);
      site.answerWith();
      expect(faults.filter((fault) => !expected.some((pattern) => pattern.test(fault)))).toEqual([]);
    },
    { auto: true },
  ],
});
