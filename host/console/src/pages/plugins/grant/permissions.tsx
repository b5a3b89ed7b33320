import type { Schemas } from "@tenon/client";
import {
  Container,
  Cpu,
  Eye,
  Folder,
  Gauge,
  GitBranch,
  Globe,
  ListFilter,
  LockKeyhole,
  type LucideIcon,
  Radio,
  Terminal,
  Wrench,
} from "lucide-react";
import type { ReactNode } from "react";
import { Badge, duration, Sentence, size } from "#ui";
import { type Grant, whole } from "./change.ts";
import { givesFullControl, legible, targetOf } from "./commands.ts";
import styles from "./grant.module.css";
import { isPrivate } from "./hosts.ts";

/** One part of a grant, in plain words. */
export interface Permission {
  icon: LucideIcon;
  /** Completes "It may…". Names are in backticks. */
  text: string;
  /** A word or two, for a table. */
  brief?: string;
  /** Only a host administrator can grant it. */
  privileged?: boolean;
  /** Shown whole, below the text. */
  command?: string;
}

function reach(host: string): Permission {
  if (host === "*")
    return { icon: Globe, text: "Reach any site on the public internet", brief: "the internet" };
  const privileged = isPrivate(host);
  const text = privileged
    ? `Reach \`${host}\`, on the host's own machine or network`
    : host.startsWith("*.")
      ? `Reach any subdomain of \`${host.slice(2)}\``
      : `Reach \`${host}\``;
  return { icon: Globe, text, brief: host, privileged };
}

function touch({ files, folder }: Grant): Permission {
  const verb = files === "write" ? "Read, change and delete" : "Read";
  const part = { icon: Folder, brief: files === "write" ? "read and write files" : "read files" };
  if (!folder) return { ...part, text: `${verb} this workspace's files` };
  return "mount" in folder
    ? {
        ...part,
        text: `${verb} the files in \`${folder.mount}\`, on the host's machine`,
        privileged: true,
      }
    : { ...part, text: `${verb} the files in the workspace's folder \`${folder.subfolder}\`` };
}

const KINDS = new Map([
  ["js", "Run JavaScript in a sandbox"],
  ["python", "Run Python in a sandbox"],
  ["linux", "Run programs in a Linux sandbox"],
  ["android", "Control an Android device"],
]);

function enter(name: string): Permission {
  const text = KINDS.get(name) ?? `Run code in a sandbox of \`${name}\``;
  return { icon: Container, text, brief: `${name} sandbox` };
}

const HOST_EVENTS = new Map([
  ["host:run.starting", "Read the message that starts a run, and add to what the agent is told"],
  ["host:run.finished", "Read the conversation of a run that has finished"],
]);

function hear(pattern: string): Permission {
  const known = HOST_EVENTS.get(pattern);
  const start = /^(.*?)[*?[{]/.exec(pattern)?.[1];
  const mayHearRuns =
    start !== undefined && [...HOST_EVENTS.keys()].some((it) => it.startsWith(start));
  const risk = mayHearRuns ? ", which may include people's conversations" : "";
  const text = known ? `${known} (\`${pattern}\`)` : `Hear the events \`${pattern}\`${risk}`;
  return { icon: Radio, text, brief: pattern };
}

export function run(name: string, command: string): Permission {
  const { isSocket, target } = targetOf(command);
  const what = `${isSocket ? "Use the socket" : "Run"} \`${legible(target)}\``;
  const danger = givesFullControl(command) ? ". This gives full control of this machine" : "";
  return {
    icon: Terminal,
    text: `${what} on the host's machine, as its command \`${legible(name)}\`${danger}`,
    brief: danger ? "full control of this machine" : `run ${legible(target)}`,
    privileged: true,
    command,
  };
}

export function permissions(given: Schemas["Grant"]): Permission[] {
  const grant = whole(given);
  const limit = (amount: number | null, words: (amount: number) => string): Permission | false =>
    amount !== null && { icon: Gauge, text: `${words(amount)} in one call` };
  return [
    ...Object.entries(grant.commands).map(([name, command]) => run(name, command)),
    ...grant.sandboxes.map(enter),
    ...grant.hosts.map(reach),
    grant.files !== null && touch(grant),
    grant.dotenv && {
      icon: Eye,
      text: "See `.env` files, which often hold keys",
      privileged: true,
    },
    grant.git_write && {
      icon: GitBranch,
      text: "Change `.git`, whose hooks run as you",
      privileged: true,
    },
    ...Object.values(grant.secrets).map((name) => ({
      icon: LockKeyhole,
      text:
        grant.sandboxes.length > 0
          ? `Use the secret \`${name}\`. Its own sandbox gets the real value if the secret allows that`
          : `Use the secret \`${name}\`, without seeing its value`,
      brief: name,
    })),
    ...grant.tools.map((tool) => ({
      icon: Wrench,
      text: `Call ${tool === "*" ? "any other tool" : `\`${tool}\``}, with its caller's rights`,
      brief: tool === "*" ? "all tools" : tool,
    })),
    ...grant.models.map((model) => ({
      icon: Cpu,
      text: `Ask ${model === "*" ? "any model" : `the model \`${model}\``}, at this workspace's cost`,
      brief: model === "*" ? "all models" : model,
    })),
    ...grant.events.map(hear),
    limit(grant.timeout_ms, (time) => `Run for up to ${duration(time)}`),
    limit(grant.memory_bytes, (bytes) => `Use up to ${size(bytes)} of memory`),
    limit(grant.write_bytes, (bytes) => `Write up to ${size(bytes)}`),
    grant.only.length > 0 && {
      icon: ListFilter,
      text: `Offer only ${grant.only.map((glob) => `\`${glob}\``).join(", ")} of its tools`,
    },
  ].filter((permission) => permission !== false);
}

function Privileged({ privileged, command }: Permission): ReactNode {
  const tone = command && givesFullControl(command) ? "danger" : "warning";
  return privileged && <Badge tone={tone}>Privileged</Badge>;
}

export function PermissionText(part: Permission): ReactNode {
  return (
    <span>
      <Sentence text={part.text} /> <Privileged {...part} />
      {part.command && <code className={styles.command}>{legible(part.command)}</code>}
    </span>
  );
}

export function Permissions({ grant }: { grant: Schemas["Grant"] }): ReactNode {
  const parts = permissions(grant);
  if (parts.length === 0)
    return (
      <p className="muted">
        Nothing outside its sandbox: no network, files, secrets, tools, models or commands.
      </p>
    );
  return (
    <ul className={styles.permissions}>
      {parts.map((part) => (
        <li key={part.text}>
          <part.icon />
          <PermissionText {...part} />
        </li>
      ))}
    </ul>
  );
}

const MOST_BRIEFS = 4;

export function BriefPermissions({ grant }: { grant: Schemas["Grant"] }): ReactNode {
  const parts = permissions(grant).filter((part) => part.brief);
  if (parts.length === 0) return <span className="muted">Nothing</span>;
  return (
    <div className={styles.briefs}>
      {parts.slice(0, MOST_BRIEFS).map((part) => (
        <span key={part.text}>
          <part.icon />
          {part.brief}
          <Privileged {...part} />
        </span>
      ))}
      {parts.length > MOST_BRIEFS && (
        <span className="muted">and {parts.length - MOST_BRIEFS} more</span>
      )}
    </div>
  );
}
