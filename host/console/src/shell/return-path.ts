const KEY = "tenon.return";

/** The sign-in page, told where the person is now. */
export function signInPath(): string {
  const here = location.pathname.replace(/^\/console/, "") + location.search;
  return here.startsWith("/w/") ? `/sign-in?${new URLSearchParams({ next: here })}` : "/sign-in";
}

/** Where to go once signed in. Whatever the address says, that is a page of the console. */
export function returnPath(): string {
  const query = new URLSearchParams(location.search);
  const next = query.has("state") ? sessionStorage.getItem(KEY) : query.get("next");
  return next?.startsWith("/w/") ? next : "/";
}

/** An OIDC issuer sends the person back without `next`. */
export function keepReturnPath(path: string): void {
  sessionStorage.setItem(KEY, path);
}
