import type { PageRoute } from "#ui";

export const routes: PageRoute[] = [
  { path: "/memory", load: () => import("./memory-page.tsx"), needs: "use" },
];
