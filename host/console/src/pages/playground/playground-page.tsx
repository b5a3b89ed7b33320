import type { Schemas } from "@tenon/client";
import { FlaskConical } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useRights } from "#host";
import {
  Empty,
  Link,
  LinkButton,
  Loaded,
  Muted,
  Page,
  SearchField,
  Select,
  useSearchParam,
} from "#ui";
import { useTools } from "../plugins/queries.ts";
import { Bench } from "./bench.tsx";
import styles from "./playground.module.css";

export default function PlaygroundPage(): ReactNode {
  const can = useRights();
  return (
    <Page
      title="Playground"
      description="Call a tool as a model would. The call is real, and is recorded."
    >
      <Loaded query={useTools()}>
        {({ tools }) =>
          tools.length > 0 ? (
            <Playground tools={tools} />
          ) : (
            <Empty
              icon={FlaskConical}
              title="No tools yet"
              action={
                can.manage && (
                  <LinkButton variant="primary" href="/plugins">
                    Enable a plugin
                  </LinkButton>
                )
              }
            >
              Tools come from the plugins that this workspace enables.
            </Empty>
          )
        }
      </Loaded>
    </Page>
  );
}

function showChosen(list: HTMLElement | null): void {
  list?.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
}

function Playground({ tools }: { tools: Schemas["ToolSpec"][] }): ReactNode {
  const [asked, choose] = useSearchParam("tool");
  const [words, setWords] = useState("");
  const tool = asked ? tools.find(({ name }) => name === asked) : tools[0];
  const found = tools.filter((it) =>
    `${it.name} ${it.description}`.toLowerCase().includes(words.toLowerCase()),
  );
  return (
    <div className={styles.playground}>
      <nav ref={showChosen} className={styles.tools} aria-label="Tools">
        <SearchField label="Find a tool" value={words} onChange={setWords} />
        <div>
          {found.map(({ name }) => (
            <Link
              key={name}
              href={`/playground?tool=${name}`}
              className={styles.tool}
              aria-current={name === tool?.name ? "true" : undefined}
            >
              {name}
            </Link>
          ))}
          {found.length === 0 && <Muted>No tool matches.</Muted>}
        </div>
      </nav>
      <div className={styles.picker}>
        <Select
          label="Tool"
          options={tools.map(({ name }) => name)}
          value={tool?.name ?? ""}
          onChange={choose}
        />
      </div>
      {tool ? (
        <Bench key={tool.name} tool={tool} />
      ) : (
        <Empty title="No such tool">
          This workspace does not offer <code>{asked}</code>.
        </Empty>
      )}
    </div>
  );
}
