// Runs before the first paint: applies the theme, then starts the page's WebAssembly.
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
  start().catch(async (error) => {
    await parsed;
    document.getElementById("crash").textContent ||=
      `Swiftscope could not start. It needs a current browser, and a web server rather than a file: address. (${error})`;
  });
})();
