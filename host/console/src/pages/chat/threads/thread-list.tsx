import { useInfiniteQuery } from "@tanstack/react-query";
import type { Schemas } from "@tenon/client";
import { SquarePen } from "lucide-react";
import type { ReactNode } from "react";
import { useRights, useWorkspace } from "#host";
import { Badge, Button, Link, LinkButton, Loaded, Select, Time, useSearchParam } from "#ui";
import { threadsKey, useProjects } from "../queries.ts";
import { isUnderWay } from "../run.ts";
import { useThreadLinks } from "./links.ts";
import styles from "./threads.module.css";

const POLL_WHILE_BUSY_MS = 5000;

interface ListProps {
  /** The id of the thread that is open. */
  current: string;
  onChoose?: () => void;
}

export function ThreadList(props: ListProps): ReactNode {
  const can = useRights();
  const linkTo = useThreadLinks();
  const projects = useProjects().data ?? [];
  const [chosen, choose] = useSearchParam("project");
  // A viewer begins no thread, so what is shared with them comes first.
  const project = chosen || (can.use ? "" : (projects[1]?.id ?? ""));
  const options = projects.map(({ id, name }) => ({ value: id, label: name }));
  return (
    <nav aria-label="Threads" className={styles.threads}>
      <div className={styles.tools}>
        <Select
          label="Show threads of"
          hideLabel
          options={can.use ? [{ value: "", label: "All my threads" }, ...options] : options}
          placeholder="My threads"
          value={project}
          onChange={choose}
        />
        {can.use && (
          <LinkButton
            href={linkTo()}
            icon={SquarePen}
            aria-label="New chat"
            onPress={props.onChoose}
          >
            New
          </LinkButton>
        )}
      </div>
      <Pages {...props} project={project} />
    </nav>
  );
}

function Pages({ project, current, onChoose }: ListProps & { project: string }): ReactNode {
  const workspace = useWorkspace();
  const linkTo = useThreadLinks();
  const query = useInfiniteQuery({
    queryKey: [...threadsKey(workspace.name), project],
    initialPageParam: undefined as string | undefined,
    queryFn: ({ pageParam: before, signal }) => {
      const page = { project: project || undefined, before };
      return workspace.request("GET", "/threads", { query: page, signal });
    },
    getNextPageParam: (page) => page.next,
    refetchInterval: ({ state }) =>
      state.data?.pages[0]?.threads.some(({ run }) => isUnderWay(run)) ? POLL_WHILE_BUSY_MS : false,
  });
  const threads = query.data?.pages.flatMap((page) => page.threads) ?? [];
  return (
    <div className={styles.pages}>
      <Loaded query={query}>
        {() =>
          threads.length === 0 ? (
            <p className={styles.none}>No threads here yet.</p>
          ) : (
            <ul>
              {threads.map((thread) => (
                <li key={thread.id}>
                  <Link
                    href={linkTo(thread.id)}
                    className={styles.thread}
                    aria-current={thread.id === current ? "page" : undefined}
                    onPress={onChoose}
                  >
                    <Summary thread={thread} />
                  </Link>
                </li>
              ))}
            </ul>
          )
        }
      </Loaded>
      {query.hasNextPage && (
        <Button
          variant="quiet"
          isPending={query.isFetchingNextPage}
          onPress={() => void query.fetchNextPage()}
        >
          Show older threads
        </Button>
      )}
    </div>
  );
}

function Summary({ thread }: { thread: Schemas["Thread"] }): ReactNode {
  const status = thread.run?.status;
  return (
    <>
      <div>
        <span>{thread.title || "Untitled"}</span>
        <small>
          {thread.agent} · <Time at={thread.updated_at} />
        </small>
      </div>
      {status === "running" && <Badge tone="accent">Working</Badge>}
      {status === "waiting" && <Badge tone="warning">Waiting</Badge>}
      {status === "failed" && <Badge tone="danger">Failed</Badge>}
    </>
  );
}
