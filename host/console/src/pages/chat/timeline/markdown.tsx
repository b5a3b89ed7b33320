import { Image, Square, SquareCheck } from "lucide-react";
import { Component, memo, type ReactNode } from "react";
import Renderer, { type Components, type Options } from "react-markdown";
import gfm from "remark-gfm";
import { CodeBlock } from "#ui";
import styles from "./markdown.module.css";

/** Longer text stays plain, since parsing it would stall the page. */
const LONGEST_PARSED = 100_000;

/** Only addresses of other places: a relative one would lead into the console, or the API. */
function outward(url: string): string | undefined {
  return /^(https?:\/\/|mailto:)/i.test(url) ? url : undefined;
}

function OutwardLink({ href, children }: { href?: string; children?: ReactNode }): ReactNode {
  if (!href) return children;
  return (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer nofollow">
      {children}
    </a>
  );
}

/** A remark plugin: without these rules, the parser takes HTML for ordinary text. */
function withoutHtml(this: { data(): object }): void {
  const data: { micromarkExtensions?: unknown[] } = this.data();
  data.micromarkExtensions ??= [];
  data.micromarkExtensions.push({ disable: { null: ["htmlFlow", "htmlText"] } });
}

const OPTIONS: Options = {
  remarkPlugins: [gfm, withoutHtml],
  remarkRehypeOptions: { footnoteBackContent: () => [] },
  urlTransform: outward,
};

const COMPONENTS: Components = {
  a: OutwardLink,
  // Loading it would tell its server whatever the model has put into the address.
  img: ({ src, alt }) => (
    <OutwardLink href={src}>
      <Image />
      {alt || "Image"}
    </OutwardLink>
  ),
  // The page has its own.
  h1: "h2",
  input: ({ checked }) =>
    checked ? (
      <SquareCheck role="img" aria-label="done" />
    ) : (
      <Square role="img" aria-label="to do" />
    ),
  pre: ({ node }) => {
    const [code] = node?.children ?? [];
    if (code?.type !== "element") return null;
    const text = code.children.map((child) => (child.type === "text" ? child.value : "")).join("");
    const language = /^language-(.+)/.exec(String(code.properties.className))?.[1];
    return <CodeBlock full code={text.replace(/\n$/, "")} language={language} label={language} />;
  },
  table: ({ children }) => (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard has to be able to scroll it
    <div className={styles.table} tabIndex={0}>
      <table>{children}</table>
    </div>
  ),
};

/** A model's Markdown. HTML in it stays text, and nothing in it is loaded. */
export const Markdown = memo(function Markdown({ text }: { text: string }): ReactNode {
  const plain = <p className={styles.plain}>{text}</p>;
  return (
    <div className={styles.markdown} dir="auto">
      {text.length > LONGEST_PARSED ? (
        plain
      ) : (
        <Fallible fallback={plain}>
          <Renderer {...OPTIONS} components={COMPONENTS}>
            {text}
          </Renderer>
        </Fallible>
      )}
    </div>
  );
});

/** Quotes that nest thousands deep overflow the parser's stack, which must not cost the thread. */
class Fallible extends Component<{ fallback: ReactNode; children: ReactNode }> {
  override state = { hasFailed: false };

  static getDerivedStateFromError(): { hasFailed: boolean } {
    return { hasFailed: true };
  }

  override render(): ReactNode {
    return this.state.hasFailed ? this.props.fallback : this.props.children;
  }
}
