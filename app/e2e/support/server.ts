// Serves dist/ as the plainest of hosts would: under a sub-path, with no special headers.

import { existsSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import sirv from "sirv";
import { dist } from "./places";

const SUB_PATH = "/some/sub/path";

export interface Site {
  /** The page's address, ending in a slash. */
  url: string;
  close(): void;
}

export async function serve(folder = dist): Promise<Site> {
  if (!existsSync(folder)) throw new Error(`${folder} is missing. Run scripts/build.`);
  const files = sirv(folder, { dev: true });
  const server = createServer((request, response) => {
    if (!request.url?.startsWith(`${SUB_PATH}/`)) return void response.writeHead(404).end();
    request.url = request.url.slice(SUB_PATH.length);
    files(request, response);
  });
  await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));
  const { port } = server.address() as AddressInfo;
  return { url: `http://127.0.0.1:${port}${SUB_PATH}/`, close: () => server.close().closeAllConnections() };
}
