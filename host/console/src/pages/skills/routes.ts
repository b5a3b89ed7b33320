import type { PageRoute } from "#ui";

export const routes: PageRoute[] = [
  { path: "/skills", load: () => import("./skills-page.tsx"), needs: "use" },
  { path: "/skills/:name", load: () => import("./skill-page.tsx"), needs: "use" },
];
