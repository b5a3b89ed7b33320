import { useInfiniteQuery } from "@tanstack/react-query";
import type { Schemas } from "@tenon/client";
import { type ReactNode, useState } from "react";
import { ToggleButton } from "react-aria-components";
import { useWorkspace } from "#host";
import { Badge, Button, LinkButton, Loaded, Row, Select, Stack, Time, useAction } from "#ui";
import styles from "./agents.module.css";
import { Changes, Definition } from "./changes.tsx";
import { agentPath } from "./path.ts";

interface VersionsProps {
  agent: Schemas["AgentSummary"];
  mayEdit: boolean;
}

export function Versions({ agent, mayEdit }: VersionsProps): ReactNode {
  const workspace = useWorkspace();
  const path = { name: agent.name };
  const [chosen, setChosen] = useState<number>();
  const shown = chosen ?? agent.latest;
  const query = useInfiniteQuery({
    queryKey: ["workspace", workspace.name, "agents", agent.name, "version pages"],
    initialPageParam: undefined as number | undefined,
    queryFn: async ({ pageParam: before, signal }) => {
      const call = { path, query: { before }, signal };
      return (await workspace.request("GET", "/agents/{name}/versions", call)).versions;
    },
    getNextPageParam: (page) => {
      const oldest = page.at(-1)?.version;
      return oldest === 1 ? undefined : oldest;
    },
  });
  const versions = query.data?.pages.flat() ?? [];
  return (
    <Loaded query={query}>
      {() => (
        <div className={styles.versions}>
          <div className={styles.versionList}>
            {versions.map(({ version, created_at, created_by }) => (
              <ToggleButton
                key={version}
                className={styles.version}
                isSelected={version === shown}
                onChange={() => setChosen(version)}
              >
                <span>
                  Version {version}{" "}
                  {version === agent.version && <Badge tone="success">Active</Badge>}
                </span>
                <small>
                  <Time at={created_at} /> · {created_by}
                </small>
              </ToggleButton>
            ))}
            {query.hasNextPage && (
              <Button
                variant="quiet"
                isPending={query.isFetchingNextPage}
                onPress={() => void query.fetchNextPage()}
              >
                Show older versions
              </Button>
            )}
          </div>
          <Version key={shown} {...{ agent, mayEdit, versions }} number={shown} />
        </div>
      )}
    </Loaded>
  );
}

interface VersionProps extends VersionsProps {
  number: number;
  versions: Schemas["AgentVersion"][];
}

function Version({ agent, mayEdit, number, versions }: VersionProps): ReactNode {
  const workspace = useWorkspace();
  const [from, setFrom] = useState(number - 1);
  const activate = useAction(() => {
    const call = { path: { name: agent.name }, body: { version: number } };
    return workspace.request("POST", "/agents/{name}/activate", call);
  }, `Version ${number} is active`);
  const others = new Set([...versions.map(({ version }) => version), number - 1, 0]);
  others.delete(number);
  const options = [...others].map((other) => ({
    value: String(other),
    label: other ? `Compared with version ${other}` : "In full",
  }));
  return (
    <Stack>
      <Row justify="between">
        <Row>
          <h2>Version {number}</h2>
          <Select
            label="Compare with"
            hideLabel
            options={options}
            value={String(from)}
            onChange={(other) => setFrom(Number(other))}
          />
        </Row>
        {mayEdit && number !== agent.version && (
          <Row>
            <LinkButton href={`${agentPath(agent.name)}/edit?from=${number}`}>
              Edit from here
            </LinkButton>
            <Button isPending={activate.isPending} onPress={() => activate.mutate()}>
              Activate
            </Button>
          </Row>
        )}
      </Row>
      {from > 0 ? (
        <Changes agent={agent.name} from={from} to={number} />
      ) : (
        <Definition of={versions.find(({ version }) => version === number)?.definition} />
      )}
    </Stack>
  );
}
