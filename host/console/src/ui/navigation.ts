import type { ComponentType } from "react";
import { useLocation, useParams } from "wouter";
import { navigate, useSearch } from "wouter/use-browser-location";

/** What the `routes.ts` of a folder in `pages` lists. */
export interface PageRoute {
  /** Within the workspace, such as `/plugins/:name`. */
  path: string;
  load: () => Promise<{ default: ComponentType }>;
  /** Without this right, the page says that it is for others. */
  needs?: "use" | "manage" | "manageHost";
}

/** Goes to a path within the workspace. */
export function useNavigate(): (to: string, options?: { replace?: boolean }) => void {
  return useLocation()[1];
}

/** A `:name` of the page's path, or "" if it is optional and absent. */
export function useParam(name: string): string {
  return useParams()[name] ?? "";
}

/** State that lives in the address, so that it can be linked to and outlasts a reload. */
export function useSearchParam(name: string): [string, (value: string) => void] {
  const value = new URLSearchParams(useSearch()).get(name) ?? "";
  const set = (next: string): void => {
    const url = new URL(location.href);
    if (next) url.searchParams.set(name, next);
    else url.searchParams.delete(name);
    navigate(url, { replace: true });
  };
  return [value, set];
}
