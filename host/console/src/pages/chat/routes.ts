import type { PageRoute } from "#ui";

export const routes: PageRoute[] = [
  { path: "/chat/:thread?", load: () => import("./chat-page.tsx") },
];
