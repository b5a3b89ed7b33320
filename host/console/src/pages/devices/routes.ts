import type { PageRoute } from "#ui";

export const routes: PageRoute[] = [
  { path: "/devices", load: () => import("./devices-page.tsx"), needs: "use" },
  { path: "/devices/:device", load: () => import("./device-page.tsx"), needs: "use" },
];
