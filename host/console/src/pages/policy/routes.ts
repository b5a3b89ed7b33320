import type { PageRoute } from "#ui";

export const routes: PageRoute[] = [{ path: "/policy", load: () => import("./policy-page.tsx") }];
