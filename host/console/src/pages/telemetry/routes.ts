import type { PageRoute } from "#ui";

export const routes: PageRoute[] = [
  { path: "/telemetry", load: () => import("./telemetry-page.tsx"), needs: "use" },
  { path: "/telemetry/:device", load: () => import("./readings-page.tsx"), needs: "use" },
];
