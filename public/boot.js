// Runs before the first paint: applies the theme, starts the page's WebAssembly, and has the build stored.
(() => {
  const root = document.documentElement;
  // Everything of one build lies beside this file, so a page never meets another build's worker.
  root.dataset.assets = new URL(".", document.currentScript.src).href;

  root.dataset.theme = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  try {
    root.dataset.theme = localStorage.getItem("swiftscope-theme") ?? root.dataset.theme;
  } catch {
    // Storage is forbidden, so the system's theme stands.
  }

  const parsed = new Promise((resolve) => addEventListener("DOMContentLoaded", resolve));
  const start = async () => {
    const binary = fetch(`${root.dataset.assets}swiftscope-app_bg.wasm`);
    const [page] = await Promise.all([import(`${root.dataset.assets}swiftscope-app.js`), binary, parsed]);
    await page.default({ module_or_path: binary });
  };

  // Sets `data-offline` to "ready" once this build is stored, or to "outdated" once another has replaced it.
  const keepForOffline = () => {
    const workers = navigator.serviceWorker;
    // Plain HTTP has no service workers, and only scripts/build makes one.
    if (!workers || root.dataset.assets.endsWith("/assets/")) return;
    workers.onmessage = ({ data: stored }) => {
      if (stored === root.dataset.assets) root.dataset.offline = "ready";
      else if (workers.controller) root.dataset.offline = "outdated";
    };
    workers.oncontrollerchange = () => workers.controller?.postMessage(root.dataset.assets);
    workers.ready.then(({ active }) => active.postMessage(root.dataset.assets));
    // A stored page does not register again: the browser looks for updates by itself.
    if (workers.controller) return;
    workers.register("service-worker.js").catch((error) => console.warn(`Not stored for offline use: ${error}`));
  };

  start().then(keepForOffline, async (error) => {
    await parsed;
    document.getElementById("crash").textContent ||=
      `Swiftscope could not start. It needs a current browser, and a web server rather than a file: address. (${error})`;
  });
})();
