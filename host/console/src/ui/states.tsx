import type { UseQueryResult } from "@tanstack/react-query";
import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "./button.tsx";
import { ErrorNotice } from "./notice.tsx";

export function Loading(): ReactNode {
  return (
    <div className="loading" role="status">
      <span className="visually-hidden">Loading</span>
      <i />
      <i />
      <i />
    </div>
  );
}

interface EmptyProps {
  icon?: LucideIcon;
  title: string;
  action?: ReactNode;
  children?: ReactNode;
}

export function Empty({ icon: Icon, title, action, children }: EmptyProps): ReactNode {
  return (
    <div className="empty">
      {Icon && <Icon />}
      <strong>{title}</strong>
      {children && <p>{children}</p>}
      {action && <div className="row">{action}</div>}
    </div>
  );
}

interface LoadedProps<T> {
  query: Pick<UseQueryResult<T>, "data" | "error" | "isFetching"> & { refetch: () => unknown };
  children: (data: T) => ReactNode;
}

/** If a later read fails, what was read before stays, and so does any form that is open on it. */
export function Loaded<T>({ query, children }: LoadedProps<T>): ReactNode {
  const { data, error } = query;
  const retry = (
    <Button small isPending={query.isFetching} onPress={() => void query.refetch()}>
      Try again
    </Button>
  );
  return (
    <>
      {error && <ErrorNotice error={error} action={retry} />}
      {data === undefined ? !error && <Loading /> : children(data)}
    </>
  );
}
