// Starts Firefox or WebKitGTK under WebDriver. WebKitGTK has no headless mode, so it needs a display.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { expect } from "@playwright/test";
import { Builder, type WebDriver } from "selenium-webdriver";

const FIREFOX = {
  server: "geckodriver",
  capabilities: { browserName: "firefox", "moz:firefoxOptions": { args: ["-headless"] } },
};
const WEBKIT = { server: "WebKitWebDriver", capabilities: { browserName: "MiniBrowser" } };

async function freePort(): Promise<number> {
  const holder = createServer().listen(0, "127.0.0.1");
  await once(holder, "listening");
  const { port } = holder.address() as AddressInfo;
  await once(holder.close(), "close");
  return port;
}

/** Runs `use` with the browser that a project of playwright.config.ts is named after. */
export async function withBrowser(name: string, use: (driver: WebDriver) => Promise<void>): Promise<void> {
  const { server, capabilities } = name === "firefox" ? FIREFOX : WEBKIT;
  const port = await freePort();
  const address = `http://127.0.0.1:${port}`;
  const running = spawn(server, [`--port=${port}`], { stdio: "ignore" });
  try {
    await once(running, "spawn");
    await expect(() => fetch(`${address}/status`)).toPass({ timeout: 60_000 });
    // The tests wait for what they need, so no command has to wait for the page's changes of address.
    const wanted = { ...capabilities, pageLoadStrategy: "none" };
    const driver = await new Builder().usingServer(address).withCapabilities(wanted).build();
    try {
      await driver.manage().setTimeouts({ script: 120_000, implicit: 120_000 });
      await driver.manage().window().setRect({ width: 1440, height: 960 });
      await use(driver);
    } finally {
      await driver.quit();
    }
  } finally {
    running.kill();
  }
}
