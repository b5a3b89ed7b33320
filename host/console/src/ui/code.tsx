import { Check, Copy } from "lucide-react";
import { lazy, type ReactNode, Suspense, useEffect, useState } from "react";
import { IconButton } from "./button.tsx";
import { toast } from "./toast.tsx";

/** Longer code stays plain, since colouring it would stall the page. */
const LONGEST_HIGHLIGHTED = 50_000;

const Highlighted = lazy(() => import("./highlighted.tsx"));

export function CopyButton({ text, label = "Copy" }: { text: string; label?: string }): ReactNode {
  const [copied, setCopied] = useState(false);
  useEffect(() => {
    if (!copied) return;
    const timer = setTimeout(setCopied, 1500, false);
    return () => clearTimeout(timer);
  }, [copied]);
  const copy = async (): Promise<void> => {
    try {
      await navigator.clipboard.writeText(text);
      setCopied(true);
    } catch {
      toast(new Error("The browser does not let this page copy. Select the text instead."));
    }
  };
  return (
    <IconButton
      small
      icon={copied ? Check : Copy}
      label={copied ? "Copied" : label}
      onPress={() => void copy()}
    />
  );
}

interface CodeBlockProps {
  code: string;
  /** A name or a file extension. One that is not known gives plain text. */
  language?: string;
  /** A caption above it. */
  label?: string;
  /** Shows all of it, where it would scroll. */
  full?: boolean;
  /** Long lines scroll, where they would wrap. */
  unwrapped?: boolean;
}

export function CodeBlock({ code, language, label, full, unwrapped }: CodeBlockProps): ReactNode {
  return (
    <div className="code" data-full={full || undefined} data-unwrapped={unwrapped || undefined}>
      {label && <div className="code-label">{label}</div>}
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard has to be able to scroll it */}
      <pre tabIndex={0}>
        <code>
          {language && code.length <= LONGEST_HIGHLIGHTED ? (
            <Suspense fallback={code}>
              <Highlighted code={code} language={language} />
            </Suspense>
          ) : (
            code
          )}
        </code>
      </pre>
      <CopyButton text={code} />
    </div>
  );
}

export function JsonBlock({
  value,
  ...props
}: { value: unknown } & Pick<CodeBlockProps, "label" | "full">): ReactNode {
  return <CodeBlock {...props} language="json" code={JSON.stringify(value ?? null, null, 2)} />;
}
