// Playwright only runs these tests. It cannot drive a system's own Firefox or WebKit, so WebDriver does.

import { defineConfig } from "@playwright/test";

export default defineConfig({
  outputDir: "../test-results/other-browsers",
  projects: [{ name: "firefox" }, { name: "webkit" }],
  workers: 1,
  forbidOnly: true,
  reporter: "list",
  // These only end a hang. No test measures time.
  timeout: 300_000,
  expect: { timeout: 60_000 },
});
