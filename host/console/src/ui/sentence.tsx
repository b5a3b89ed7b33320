import { createElement, Fragment, type ReactNode } from "react";

/** Plain text, but for the names that it puts in backticks. */
export function Prose({ text }: { text: string }): ReactNode {
  const parts = text.split(/`([^`\n]+)`/);
  return createElement(
    Fragment,
    null,
    ...parts.map((part, at) => (at % 2 ? createElement("code", null, part) : part)),
  );
}

/** A message of the host's, which begins in lower case. */
export function Sentence({ text }: { text: string }): ReactNode {
  // A first word such as `example.com` or `files_read` is a name, and stays as it is.
  return <Prose text={text.replace(/^[a-z](?=[a-z']*,? )/, (letter) => letter.toUpperCase())} />;
}
