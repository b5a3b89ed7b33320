import { type Change, diffLines, diffWordsWithSpace } from "diff";
import { type ReactNode, useMemo } from "react";
import styles from "./agents.module.css";

/** Unchanged lines that are shown on each side of a change. */
const CONTEXT = 3;
/** Two texts that take longer to compare have little in common, and are shown as replaced. */
const PATIENCE = { timeout: 200 };

interface Block {
  kind: "same" | "added" | "removed" | "skipped";
  content: ReactNode;
}

interface DiffProps {
  label: string;
  before: string;
  after: string;
}

export function TextDiff({ label, before, after }: DiffProps): ReactNode {
  const blocks = useMemo(() => compare(before, after), [before, after]);
  return (
    <figure className={styles.diff}>
      <figcaption>{label}</figcaption>
      {blocks.map(({ kind, content }, place) => {
        const Tag = kind === "added" ? "ins" : kind === "removed" ? "del" : "div";
        return (
          // biome-ignore lint/suspicious/noArrayIndexKey: its place is all that names it
          <Tag key={place} data-kind={kind}>
            {content}
          </Tag>
        );
      })}
    </figure>
  );
}

function compare(before: string, after: string): Block[] {
  const ended = (text: string): string => text && `${text}\n`;
  const changes = diffLines(ended(before), ended(after), PATIENCE);
  if (!changes) return replacement(before, after);
  return changes.flatMap((change, place): Block[] => {
    const [previous, next] = [changes[place - 1], changes[place + 1]];
    if (change.removed && next?.added) return replacement(change.value, next.value);
    if (change.added && previous?.removed) return [];
    if (change.added) return [{ kind: "added", content: change.value }];
    if (change.removed) return [{ kind: "removed", content: change.value }];
    return shortened(change, previous ? CONTEXT : 0, next ? CONTEXT : 0);
  });
}

/** Instructions are prose, whose lines are whole paragraphs, so the words that differ are marked. */
function replacement(before: string, after: string): Block[] {
  const words = diffWordsWithSpace(before, after, PATIENCE);
  const side = (kind: "added" | "removed", whole: string): Block => {
    const marked = words?.map((word, place) => {
      // biome-ignore lint/suspicious/noArrayIndexKey: its place is all that names it
      if (word[kind]) return <mark key={place}>{word.value}</mark>;
      return word.added || word.removed ? null : word.value;
    });
    return { kind, content: marked ?? whole };
  };
  return [side("removed", before), side("added", after)];
}

function shortened({ value, count }: Change, head: number, tail: number): Block[] {
  const skipped = count - head - tail;
  if (skipped < 2) return [{ kind: "same", content: value }];
  const lines = value.split(/(?<=\n)/);
  return [
    { kind: "same", content: lines.slice(0, head).join("") },
    { kind: "skipped", content: `${skipped} unchanged lines` },
    { kind: "same", content: lines.slice(count - tail).join("") },
  ];
}
