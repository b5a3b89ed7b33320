import { CircleAlert, RefreshCw } from "lucide-react";
import { Component, type ReactNode } from "react";
import { Button, Empty, Page } from "#ui";

/** Failures to load a part of the console. An upgraded host no longer has the old one's files. */
const failedLoads = new WeakSet<Error>();
window.addEventListener("vite:preloadError", (event) => failedLoads.add(event.payload));

interface Props {
  /** When it changes, the children get another try. */
  resetKey?: string;
  children: ReactNode;
}

interface State {
  error?: Error;
}

export class ErrorBoundary extends Component<Props, State> {
  override state: State = {};

  static getDerivedStateFromError(error: unknown): State {
    return { error: error instanceof Error ? error : new Error(String(error)) };
  }

  override componentDidUpdate(before: Props, { error }: State): void {
    if (error && before.resetKey !== this.props.resetKey) this.setState({ error: undefined });
  }

  override render(): ReactNode {
    const { error } = this.state;
    if (!error) return this.props.children;
    const reload = (
      <Button variant="primary" onPress={() => location.reload()}>
        Reload
      </Button>
    );
    return failedLoads.has(error) ? (
      <Page title="Reload to continue">
        <Empty icon={RefreshCw} title="This page could not be loaded" action={reload}>
          The host has been upgraded since you opened the console, or cannot be reached.
        </Empty>
      </Page>
    ) : (
      <Page title="Something went wrong">
        <Empty icon={CircleAlert} title="The console could not show this page" action={reload}>
          <code>{error.message}</code>
        </Empty>
      </Page>
    );
  }
}
