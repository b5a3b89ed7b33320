import { useQueryClient } from "@tanstack/react-query";
import { type Schemas, TenonError } from "@tenon/client";
import { type LiveThread, useThread } from "@tenon/client/react";
import { MessageSquareOff } from "lucide-react";
import { type ReactNode, useEffect, useMemo, useRef } from "react";
import { useMe, useRights, useWorkspace } from "#host";
import { Badge, count, Empty, ErrorNotice, LinkButton, Loading, money, Notice } from "#ui";
import { BUILDER } from "./builder.ts";
import styles from "./chat.module.css";
import { Composer } from "./composer/composer.tsx";
import { Pane, type PaneProps } from "./pane.tsx";
import { Pinned } from "./pinned.tsx";
import { threadsKey, useProjects } from "./queries.ts";
import { describeRun, isUnderWay } from "./run.ts";
import { useThreadLinks } from "./threads/links.ts";
import { ThreadMenu } from "./threads/thread-menu.tsx";
import { ThreadContext, type ThreadScope } from "./timeline/scope.ts";
import { Timeline, type TimelineHandle } from "./timeline/timeline.tsx";
import { VoicePanel } from "./voice/voice-panel.tsx";

export default function ThreadView({ id, listButton }: PaneProps & { id: string }): ReactNode {
  const chat = useThread(useWorkspace().thread(id));
  useCurrentList(chat);
  const { thread, error } = chat;
  const isReconnecting = chat.connection === "reconnecting";
  const actions = (
    <>
      <span role="status">
        {isReconnecting && <Badge tone="warning">Reconnecting…</Badge>}
        <span className="visually-hidden">{describeRun(chat)}</span>
      </span>
      {thread && !error && <ThreadMenu thread={{ ...thread, title: chat.title ?? "" }} />}
    </>
  );
  return (
    <Pane
      listButton={listButton}
      title={chat.title || (thread ? "Untitled" : "Chat")}
      subtitle={thread && <Subtitle thread={thread} run={chat.run} />}
      actions={actions}
    >
      {thread ? (
        <Conversation chat={chat} thread={thread} />
      ) : (
        <div className={styles.body}>{error ? <Unreadable error={error} /> : <Loading />}</div>
      )}
    </Pane>
  );
}

/** The list shows a thread's title and whether it is at work, which only this stream hears of. */
function useCurrentList({ title, run, error }: LiveThread): void {
  const queries = useQueryClient();
  const { name } = useWorkspace();
  const news = title !== undefined && JSON.stringify([title, run?.status, error?.message]);
  useEffect(() => {
    if (news) void queries.invalidateQueries({ queryKey: threadsKey(name) });
  }, [queries, name, news]);
}

function Subtitle({ thread, run }: { thread: Schemas["Thread"]; run?: Schemas["Run"] }): ReactNode {
  const project = useProjects().data?.find(({ id }) => id === thread.project);
  const tokens = run && !isUnderWay(run) ? run.input_tokens + run.output_tokens : 0;
  const cost = run?.cost ? `, ${money(run.cost)}` : "";
  const spent = tokens > 0 && `last run ${count(tokens)} tokens${cost}`;
  return [thread.agent, project?.name, spent].filter(Boolean).join(" · ");
}

function Unreadable({ error }: { error: Error }): ReactNode {
  if (!(error instanceof TenonError && error.code === "not_found")) {
    return <ErrorNotice error={error} />;
  }
  const back = <LinkButton href="/chat">Back to chat</LinkButton>;
  return (
    <Empty icon={MessageSquareOff} title="There is no such thread" action={back}>
      It has been deleted, or its project is not shared with you.
    </Empty>
  );
}

function Conversation({
  chat,
  thread,
}: {
  chat: LiveThread;
  thread: Schemas["Thread"];
}): ReactNode {
  const can = useRights();
  const me = useMe();
  const linkTo = useThreadLinks();
  const timeline = useRef<TimelineHandle>(null);
  const { send, retry, run, error } = chat;
  const mayWrite = can.use && !thread.parent && !error;
  const isOwnRun = run?.by === me.who;
  const scope = useMemo<ThreadScope>(
    () => ({ thread, send, retry, mayWrite, mayAnswer: mayWrite && isOwnRun }),
    [thread, send, retry, mayWrite, isOwnRun],
  );
  const isAsked = chat.question !== undefined && isOwnRun;
  const talking = { agent: thread.agent, enterThread: () => thread.id };
  const toParent = thread.parent && (
    <LinkButton small href={linkTo(thread.parent)}>
      Back to its thread
    </LinkButton>
  );
  return (
    <ThreadContext value={scope}>
      <Timeline ref={timeline} chat={chat} />
      <div className={styles.foot}>
        {isUnderWay(run) && <Pinned plan={chat.plan} queued={chat.queued} />}
        {error && <ErrorNotice error={error} />}
        {toParent && <Notice action={toParent}>A sub-agent works here on one task.</Notice>}
        {!can.use && !toParent && <Notice>As a viewer, you can only read this thread.</Notice>}
        <VoicePanel agent={thread.agent} />
        {mayWrite && (
          <Composer
            draftName={thread.id}
            placeholder={isAsked ? "Answer the question" : `Message ${thread.agent}`}
            offersModes={isUnderWay(run) && !isAsked}
            onStop={isUnderWay(run) ? chat.stop : undefined}
            talking={thread.agent === BUILDER ? undefined : talking}
            onSend={async (message) => {
              await send(message);
              timeline.current?.toEnd();
            }}
          />
        )}
      </div>
    </ThreadContext>
  );
}
