// The engine's `fetch` fails with one bare "NetworkError" whatever went wrong, and wherever. This
// names the server. After a denial, the host adds the command that would allow it.

import { requireHost } from "./boundary.ts";

const engineFetch = globalThis.fetch;

globalThis.fetch = async (input, init) => {
  requireHost();
  try {
    return await engineFetch(input, init);
  } catch (error) {
    if (!(error instanceof Error && error.message.startsWith("NetworkError"))) throw error;
    // The rest of a URL may hold a key, so it stays out of messages.
    const { host } = new URL(input instanceof Request ? input.url : input);
    throw new TypeError(`the request to ${host} failed: it is not granted, or cannot be reached`);
  }
};
