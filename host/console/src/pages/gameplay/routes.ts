import type { PageRoute } from "#ui";

export const routes: PageRoute[] = [
  { path: "/gameplay", load: () => import("./gameplay-page.tsx"), needs: "use" },
];
