import type { PageRoute } from "#ui";

export const routes: PageRoute[] = [{ path: "/tokens", load: () => import("./tokens-page.tsx") }];
