import { Trophy } from "lucide-react";
import type { ReactNode } from "react";
import { Badge, count, Empty, Loaded, Row, Select, Stack, Table, useSearchParam } from "#ui";
import { Breakable, Named } from "../../manage/index.ts";
import { type OfService, useMethod } from "../../services/index.ts";
import type { Rules } from "./player.ts";

interface Place {
  rank: number;
  name: string;
  score: number;
  you: boolean;
}

/** The most that the service gives. */
const PLACES = 100;

export function Leaderboards({ service }: OfService): ReactNode {
  const [game, setGame] = useSearchParam("game");
  const games = Object.keys(useMethod<Rules>(service, "rules").data?.games ?? {});
  const board = useMethod<Place[]>(service, "leaderboard", {
    game: game || undefined,
    limit: PLACES,
  });
  return (
    <Stack>
      <Row>
        <Select
          label="Board"
          hideLabel
          options={[{ value: "", label: "By experience" }, ...games]}
          value={game}
          onChange={setGame}
        />
      </Row>
      <Loaded query={board}>
        {(places) => (
          <Table
            label="Leaderboard"
            rows={[...places.entries()]}
            rowKey={([nth]) => nth}
            empty={<Empty icon={Trophy} title="Nobody is on this board yet" />}
            columns={[
              {
                header: "Place",
                cell: ([, { rank, name, you }]) => (
                  <Named
                    name={<Breakable>{`${rank}. ${name}`}</Breakable>}
                    badge={you && <Badge tone="accent">You</Badge>}
                  />
                ),
              },
              {
                header: game ? "Best score" : "Experience",
                kind: "number",
                cell: ([, { score }]) => count(score),
              },
            ]}
          />
        )}
      </Loaded>
    </Stack>
  );
}
