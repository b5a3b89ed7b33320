import { createElement, Fragment, type ReactNode } from "react";

/** A message of the host's, which begins in lower case and puts names in backticks. */
export function Sentence({ text }: { text: string }): ReactNode {
  // A first word such as `example.com` or `files_read` is a name, and stays as it is.
  const capitalised = text.replace(/^[a-z](?=[a-z']*,? )/, (letter) => letter.toUpperCase());
  const parts = capitalised.split(/`([^`\n]+)`/);
  return createElement(
    Fragment,
    null,
    ...parts.map((part, at) => (at % 2 ? createElement("code", null, part) : part)),
  );
}
