import { defineConfig } from "@playwright/test";
import { launchOptions } from "./support/places";

export default defineConfig({
  testDir: "tests",
  fullyParallel: true,
  // A test mostly waits for frames, so it needs well under a core.
  workers: "150%",
  forbidOnly: true,
  reporter: "list",
  // These only end a hang. No test measures time.
  timeout: 180_000,
  expect: { timeout: 45_000 },
  use: {
    launchOptions,
    viewport: { width: 1440, height: 900 },
    contextOptions: { reducedMotion: "reduce" },
    // It would answer before a test's routes could. The tests of working offline allow it.
    serviceWorkers: "block",
  },
});
