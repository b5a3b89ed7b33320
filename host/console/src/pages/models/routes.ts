import type { PageRoute } from "#ui";

export const routes: PageRoute[] = [{ path: "/models", load: () => import("./models-page.tsx") }];
