// How a page keeps up: the time between its frames, its longest task, and its workers’ memory.

import type { Page } from "@playwright/test";

/** The mean time between frames while `action` runs. */
export async function frameTime(page: Page, action: () => Promise<void>): Promise<number> {
  const meter = await page.evaluateHandle(() => {
    const meter = { frames: [] as number[], running: true };
    const count = (time: number) => meter.running && meter.frames.push(time) && requestAnimationFrame(count);
    requestAnimationFrame(count);
    return meter;
  });
  await action();
  return meter.evaluate((meter) => {
    meter.running = false;
    return ((meter.frames.at(-1) ?? 0) - (meter.frames[0] ?? 0)) / (meter.frames.length - 1);
  });
}

/** Starts watching the page's tasks. The result gives the longest so far, or 0 if none was over 50 ms. */
export async function watchTasks(page: Page): Promise<() => Promise<number>> {
  const tasks = await page.evaluateHandle(() => {
    const tasks = [0];
    const note = (list: PerformanceObserverEntryList) =>
      tasks.push(...list.getEntries().map((task) => task.duration));
    new PerformanceObserver(note).observe({ type: "longtask" });
    return tasks;
  });
  return async () => Math.max(...(await tasks.jsonValue()));
}

/** The size of the largest worker's memory. */
export async function workerBytes(page: Page): Promise<number> {
  // Called again, wasm-bindgen's loader gives the exports of the running module.
  const memory = "wasm_bindgen().then((wasm) => wasm.memory.buffer.byteLength)";
  return Math.max(...(await Promise.all(page.workers().map((worker) => worker.evaluate<number>(memory)))));
}
