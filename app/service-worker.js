// Keeps one whole build for use offline. scripts/build puts FOLDER and FILES above these lines.

const SCOPE = registration.scope;
// Several copies of the page may share an origin, and so its caches.
const PREFIX = `swiftscope ${SCOPE} `;
const CACHE = PREFIX + FOLDER;
const PATIENCE_MILLISECONDS = 10_000;

addEventListener("install", (event) => event.waitUntil(storeBuild()));
addEventListener("activate", (event) => event.waitUntil(clients.claim()));

addEventListener("fetch", (event) => {
  const { origin, pathname } = new URL(event.request.url);
  const address = origin + pathname;
  if (event.request.mode === "navigate" && [SCOPE, `${SCOPE}index.html`].includes(address)) {
    event.respondWith(page(event.request));
    event.waitUntil(leaveIfWithdrawn());
  } else if (address.startsWith(`${SCOPE}assets-`)) {
    event.respondWith(stored(address).then((response) => response ?? fetch(event.request)));
  }
});

// A tab says which build it runs, and hears which one is stored.
addEventListener("message", (event) => {
  event.source.postMessage(SCOPE + FOLDER);
  if (event.data === SCOPE + FOLDER) event.waitUntil(dropOtherBuilds(event.source));
});

/** Stores every file or none, so a download that breaks off leaves the build before in charge. */
async function storeBuild() {
  const cache = await caches.open(CACHE);
  await cache.addAll(FILES.map((file) => FOLDER + file));
  await skipWaiting();
}

/** Looks in every build's cache, since a tab that outlasts an update still asks for its own files. */
function stored(address) {
  return caches.match(address, { ignoreVary: true });
}

/** The stored page comes first: on a failing network, a newer one might arrive without its code. */
async function page(request) {
  const response = await stored(`${SCOPE}${FOLDER}page.html`);
  // Some hosts redirect to a name without ".html", and a navigation refuses a response that tells of it.
  return response ? new Response(response.body, response) : fetch(request);
}

/** Only if `tab` is the last one open, and no newer build is on its way in. */
async function dropOtherBuilds(tab) {
  const others = (await caches.keys()).filter((name) => name.startsWith(PREFIX) && name !== CACHE);
  const tabs = await clients.matchAll({ includeUncontrolled: true });
  const isAlone = tabs.every(({ id, url }) => id === tab.id || !url.startsWith(SCOPE));
  if (isAlone && !registration.installing && !registration.waiting) {
    await Promise.all(others.map((name) => caches.delete(name)));
  }
}

/** Once the address serves something else, as a port on localhost soon does, the next visit shows that. */
async function leaveIfWithdrawn() {
  try {
    const signal = AbortSignal.timeout(PATIENCE_MILLISECONDS);
    const { status } = await fetch(location.href, { cache: "no-store", signal });
    if (status === 404) await registration.unregister();
  } catch {
    // There is no network, which is what the stored build is for.
  }
}
