import { toJsxRuntime } from "hast-util-to-jsx-runtime";
import { common, createLowlight } from "lowlight";
import { type ReactNode, useMemo } from "react";
import { Fragment, jsx, jsxs } from "react/jsx-runtime";

const lowlight = createLowlight(common);

/** Builds elements from a syntax tree, so the code is never read as HTML. */
export default function Highlighted({
  code,
  language,
}: {
  code: string;
  language: string;
}): ReactNode {
  return useMemo(() => {
    if (!lowlight.registered(language)) return code;
    return toJsxRuntime(lowlight.highlight(language, code), { Fragment, jsx, jsxs }) as ReactNode;
  }, [code, language]);
}
