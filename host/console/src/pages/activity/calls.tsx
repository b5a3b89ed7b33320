import { Activity, Pause, Play } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useRights } from "#host";
import {
  Button,
  Empty,
  LinkButton,
  Loaded,
  Row,
  SearchField,
  Select,
  Stack,
  useNavigate,
  useSearchParam,
} from "#ui";
import styles from "./activity.module.css";
import { CallTable } from "./call-table.tsx";
import { useCalls } from "./live-calls.ts";
import { outcomes } from "./outcome.tsx";

const PAGE = 50;

const outcomeOptions = [
  { value: "", label: "Any outcome" },
  { value: "failed", label: "Any failure" },
  { value: "denied", label: "Denied something" },
  ...Object.entries(outcomes).map(([value, { label }]) => ({ value, label })),
];

export function Calls(): ReactNode {
  const can = useRights();
  const navigate = useNavigate();
  const [name, setName] = useSearchParam("name");
  const [who, setWho] = useSearchParam("who");
  const [host, setHost] = useSearchParam("host");
  const [outcome, setOutcome] = useSearchParam("outcome");
  const [isLive, setLive] = useState(true);

  // The pages gone back through, which belong to one set of filters.
  const filters = JSON.stringify([name, who, host, outcome]);
  const [trail, setTrail] = useState({ filters, cursors: [] as number[] });
  const cursors = trail.filters === filters ? trail.cursors : [];
  const turnTo = (cursors: number[]): void => setTrail({ filters, cursors });

  const query = useCalls(
    {
      // A plain word finds every tool that has it in its name.
      name: name ? (/[*?[{]/.test(name) ? name : `*${name.trim()}*`) : undefined,
      who: who.trim() || undefined,
      host: host.trim() || undefined,
      ...(outcome === "denied" ? { denied: true } : { outcome: outcome || undefined }),
      before: cursors.at(-1),
      limit: PAGE,
    },
    isLive,
  );
  const empty =
    name || who || host || outcome || cursors.length > 0 ? (
      <Empty
        title="No calls match"
        action={<Button onPress={() => navigate("/activity")}>Clear filters</Button>}
      />
    ) : (
      <Empty
        icon={Activity}
        title="No calls yet"
        action={can.use && <LinkButton href="/playground">Open the playground</LinkButton>}
      >
        Each call shows here as it ends, with its logs and the hosts that it reached.
      </Empty>
    );
  return (
    <Stack gap={3}>
      <div className={styles.filters}>
        <SearchField label="Tool" value={name} onChange={setName} />
        {can.manage && <SearchField label="Caller" value={who} onChange={setWho} />}
        <SearchField label="Host reached" value={host} onChange={setHost} />
        <Select
          label="Outcome"
          hideLabel
          options={outcomeOptions}
          value={outcome}
          onChange={setOutcome}
        />
        <Button
          icon={isLive ? Pause : Play}
          isDisabled={cursors.length > 0}
          onPress={() => setLive(!isLive)}
        >
          {isLive ? "Pause" : "Resume"}
        </Button>
      </div>
      <Loaded query={query}>
        {({ calls, older }) => (
          <>
            <CallTable calls={calls} empty={empty} />
            {(older !== undefined || cursors.length > 0) && (
              <Row justify="end">
                <Button
                  isDisabled={cursors.length === 0}
                  onPress={() => turnTo(cursors.slice(0, -1))}
                >
                  Newer
                </Button>
                <Button
                  isDisabled={older === undefined}
                  isPending={query.isPlaceholderData}
                  onPress={() => older !== undefined && turnTo([...cursors, older])}
                >
                  Older
                </Button>
              </Row>
            )}
          </>
        )}
      </Loaded>
    </Stack>
  );
}
