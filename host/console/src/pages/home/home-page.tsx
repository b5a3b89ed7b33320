import { type ReactNode, useState } from "react";
import { useRights, useWorkspace } from "#host";
import { Button, CodeBlock, Columns, Link, Loaded, Page, Section } from "#ui";
import { Attention } from "./attention.tsx";
import { FirstSteps } from "./first-steps.tsx";
import { Overview } from "./overview.tsx";
import { type Progress, useProgress } from "./progress.ts";

export default function HomePage(): ReactNode {
  const { name } = useWorkspace();
  return (
    <Page title="Home" description={`What is going on in ${name}.`}>
      <Attention />
      <Loaded query={useProgress()}>{(progress) => <Home progress={progress} />}</Loaded>
    </Page>
  );
}

function Home({ progress }: { progress: Progress }): ReactNode {
  const can = useRights();
  const { name } = useWorkspace();
  const key = `tenon.guide-hidden.${name}`;
  const [isHidden, setHidden] = useState(() => localStorage.getItem(key) !== null);
  const hide = (): void => {
    localStorage.setItem(key, "");
    setHidden(true);
  };
  const hasChatted = progress.threads.length > 0;
  const isGuided = can.use && !isHidden && !(progress.hasCalled && hasChatted);
  const address = `${location.origin}/v1/workspaces/${name}`;
  return (
    <>
      {isGuided && (
        <Section
          title="Get started"
          actions={
            <Button small variant="quiet" onPress={hide}>
              Hide these steps
            </Button>
          }
        >
          <FirstSteps progress={progress} />
        </Section>
      )}
      {(!isGuided || progress.hasCalled || hasChatted) && <Overview progress={progress} />}
      <Section
        title="Connect a client"
        description={
          <>
            Give it one of these addresses, and a <Link href="/tokens">token</Link> as its key.
          </>
        }
      >
        <Columns min={320}>
          <CodeBlock label="Tools, over MCP" code={`${address}/mcp`} />
          <CodeBlock label="Models and agents, for OpenAI clients" code={`${address}/openai`} />
        </Columns>
      </Section>
    </>
  );
}
