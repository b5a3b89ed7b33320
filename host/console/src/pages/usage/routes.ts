import type { PageRoute } from "#ui";

export const routes: PageRoute[] = [{ path: "/usage", load: () => import("./usage-page.tsx") }];
