import type { PageRoute } from "#ui";

export const routes: PageRoute[] = [
  { path: "/secrets", load: () => import("./secrets-page.tsx"), needs: "use" },
];
