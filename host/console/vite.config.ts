import { defineConfig } from "vite";

const sdk = `${import.meta.dirname}/../../sdk/js/src`;
const host = process.env.TENON_URL ?? "http://127.0.0.1:7878";

export default defineConfig({
  base: "/console/",
  resolve: {
    alias: { "@tenon/client/react": `${sdk}/react.ts`, "@tenon/client": `${sdk}/index.ts` },
    // The SDK is built from its source, where nothing is installed.
    dedupe: ["react", "react-dom"],
  },
  // Otherwise the SDK's own tsconfig.json would be looked for, which the host's build does not copy.
  tsconfig: "./tsconfig.json",
  build: {
    emptyOutDir: true,
    // The first browsers with `light-dark()`.
    target: ["chrome123", "firefox120", "safari17.5"],
    modulePreload: { polyfill: false },
    assetsInlineLimit: 0,
    // In kB, before compression. The shell is a third of that on the wire.
    chunkSizeWarningLimit: 600,
    // Libraries say "use client" for servers that render React, and this is not one.
    rolldownOptions: { checks: { moduleLevelDirective: false } },
  },
  server: {
    fs: { allow: [".", sdk] },
    // The host refuses a foreign `Host` or `Origin`.
    proxy: { "/v1": { target: host, changeOrigin: true, headers: { origin: host } } },
  },
});
