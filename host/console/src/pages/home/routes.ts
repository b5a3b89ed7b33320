import type { PageRoute } from "#ui";

export const routes: PageRoute[] = [{ path: "/", load: () => import("./home-page.tsx") }];
