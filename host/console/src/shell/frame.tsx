import { MenuIcon } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { Dialog, Modal, ModalOverlay, RouterProvider } from "react-aria-components";
import { useLocation, useRouter } from "wouter";
import { useWorkspace } from "#host";
import { IconButton } from "#ui";
import { ErrorBoundary } from "./error-boundary.tsx";
import { Pages } from "./pages.tsx";
import { Sidebar } from "./sidebar.tsx";

/** The sidebar and the page. On a phone the sidebar is a drawer. */
export function Frame({ workspaces }: { workspaces: string[] }): ReactNode {
  const { base } = useRouter();
  const { name } = useWorkspace();
  const [path, navigate] = useLocation();
  const [isDrawerOpen, setDrawerOpen] = useState(false);
  const main = useRef<HTMLElement>(null);

  const shownPath = useRef(path);
  useEffect(() => {
    if (shownPath.current === path) return;
    shownPath.current = path;
    main.current?.scrollTo(0, 0);
    // The link that was followed may be gone, which would send the keyboard back to the start.
    if (document.activeElement === document.body) main.current?.focus();
  }, [path]);

  const follow = (href: string): void => {
    setDrawerOpen(false);
    navigate(href);
  };
  // As in the router, `~` begins a path that is not within this workspace.
  const address = (href: string): string =>
    href.startsWith("/") ? base + href : href.replace(/^~/, "");

  return (
    <RouterProvider navigate={follow} useHref={address}>
      <div className="frame">
        <a className="skip-link" href="#main">
          Skip to content
        </a>
        <Sidebar workspaces={workspaces} />
        <header className="phone-bar">
          <IconButton icon={MenuIcon} label="Open navigation" onPress={() => setDrawerOpen(true)} />
          <strong>{name}</strong>
        </header>
        <ModalOverlay
          className="overlay"
          isDismissable
          isOpen={isDrawerOpen}
          onOpenChange={setDrawerOpen}
        >
          <Modal className="drawer">
            <Dialog aria-label="Navigation">
              <Sidebar workspaces={workspaces} />
            </Dialog>
          </Modal>
        </ModalOverlay>
        <main id="main" ref={main} tabIndex={-1}>
          <ErrorBoundary resetKey={path}>
            <Pages />
          </ErrorBoundary>
        </main>
      </div>
    </RouterProvider>
  );
}
