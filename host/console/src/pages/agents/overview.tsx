import type { Schemas } from "@tenon/client";
import type { ReactNode } from "react";
import { CodeBlock, count, Facts, Link, Muted, money, Section } from "#ui";
import styles from "./agents.module.css";

export function Overview({ agent }: { agent: Schemas["AgentSummary"] }): ReactNode {
  const { definition: it, available_tools: tools } = agent;
  const config = Object.entries(it.config ?? {}).map(([key, value]) => `${key}=${value}`);
  const steps = `${count(it.max_steps ?? 50)} steps`;
  return (
    <>
      <Facts
        facts={{
          Model: it.model,
          Workflow: it.workflow ?? "chat",
          Config: config.length > 0 && <code>{config.join(", ")}</code>,
          "Limits of a run":
            typeof it.max_cost === "number" ? `${steps}, ${money(it.max_cost)}` : steps,
          "First tool": it.first_tool && <code>{it.first_tool}</code>,
          Transcriber: it.voice?.transcriber,
          Language: it.voice?.language,
          Speaker: it.voice?.speaker,
          Voice: it.voice?.name,
          "Spoken fallback": it.voice?.fallback,
          Recogniser: it.voice?.recogniser,
          "As a tool": it.as_tool && <code>agent-{agent.name}</code>,
          "As a model": <code>agent:{agent.name}</code>,
          "Active version": agent.version || "Built in",
          "Created by": agent.created_by,
        }}
      />
      <Section title="Instructions">
        {it.instructions ? <CodeBlock code={it.instructions} /> : <Muted>It has none.</Muted>}
      </Section>
      <Section
        title="Tools"
        description={
          it.tools?.length ? (
            <>
              Those that match <code>{it.tools.join(", ")}</code>, in a run of yours.
            </>
          ) : undefined
        }
      >
        <div className={styles.names}>
          {tools.length === 0 && <Muted>It has none.</Muted>}
          {tools.map((tool) => (
            <Link key={tool} href={`/playground?tool=${tool}`} className={styles.pattern}>
              <code>{tool}</code>
            </Link>
          ))}
        </div>
      </Section>
    </>
  );
}
