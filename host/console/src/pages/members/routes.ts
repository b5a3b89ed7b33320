import type { PageRoute } from "#ui";

export const routes: PageRoute[] = [
  { path: "/members", load: () => import("./members-page.tsx"), needs: "manage" },
];
