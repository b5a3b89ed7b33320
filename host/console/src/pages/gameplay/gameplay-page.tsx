import { Gamepad2 } from "lucide-react";
import type { ReactNode } from "react";
import { Tabs } from "#ui";
import { AddButton, WhileAdding } from "../../manage/index.ts";
import { type OfService, ServicePage } from "../../services/index.ts";
import { GrantDialog } from "./grant-dialog.tsx";
import { Leaderboards } from "./leaderboards.tsx";
import { OwnStanding, Players } from "./players.tsx";
import { RuleBook } from "./rule-book.tsx";

export default function GameplayPage(): ReactNode {
  return (
    <ServicePage
      plugin="gameplay"
      icon={Gamepad2}
      title="Gameplay"
      description="The points, pets, levels and badges of people and devices."
      actions={(service) => service.offers("grant") && <AddButton label="Grant points" primary />}
    >
      {(service) => <Gameplay service={service} />}
    </ServicePage>
  );
}

function Gameplay({ service }: OfService): ReactNode {
  return (
    <>
      <Tabs
        label="Gameplay"
        tabs={[
          service.offers("players")
            ? { id: "players", label: "Players", content: <Players service={service} /> }
            : { id: "you", label: "You", content: <OwnStanding service={service} /> },
          { id: "boards", label: "Leaderboards", content: <Leaderboards service={service} /> },
          { id: "rules", label: "Rules", content: <RuleBook service={service} /> },
        ]}
      />
      {service.offers("grant") && (
        <WhileAdding>{(close) => <GrantDialog service={service} onClose={close} />}</WhileAdding>
      )}
    </>
  );
}
