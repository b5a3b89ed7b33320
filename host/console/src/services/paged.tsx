import { type ReactNode, useState } from "react";
import { Empty, Loaded, Pager, Stack } from "#ui";
import { type OfService, useMethod } from "./service.ts";

interface PagedProps<T> extends OfService {
  method: string;
  /** Give it a new `key` when these change, since a cursor holds only for its own query. */
  args?: Record<string, unknown>;
  refetchInterval?: number;
  children: (items: T[]) => ReactNode;
}

/** A method that takes `after`, one page at a time, so that reading again costs the same however far one has gone. */
export function Paged<T>(props: PagedProps<T>): ReactNode {
  const { service, method, args, refetchInterval, children } = props;
  const [trail, setTrail] = useState<string[]>([]);
  const after = trail.at(-1);
  const page = useMethod<{ items: T[]; next?: string | null }>(
    service,
    method,
    { ...args, after },
    refetchInterval,
  );
  return (
    <Stack>
      <Loaded query={page}>
        {({ items }) =>
          after && items.length === 0 ? <Empty title="There are no more" /> : children(items)
        }
      </Loaded>
      <Pager trail={trail} next={page.data?.next} onTurn={setTrail} />
    </Stack>
  );
}
