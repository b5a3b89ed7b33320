import { Gamepad2 } from "lucide-react";
import type { ReactNode } from "react";
import { Badge, count, Dialog, DialogButton, Empty, Loaded, Muted, Stack, Table } from "#ui";
import { Breakable, Named } from "../../manage/index.ts";
import { type OfService, Paged, useHolderNames, useMethod } from "../../services/index.ts";
import { GrantDialog } from "./grant-dialog.tsx";
import type { Player } from "./player.ts";
import { Mood, Standing } from "./standing.tsx";

export function Players({ service }: OfService): ReactNode {
  const nameOf = useHolderNames();
  return (
    <Paged<Player> service={service} method="players">
      {(players) => (
        <Table
          label="Players"
          rows={players}
          rowKey={({ id }) => id}
          empty={
            <Empty icon={Gamepad2} title="Nobody has played yet">
              A person or a device is listed once it has adopted a pet, finished a game or been
              granted points.
            </Empty>
          }
          columns={[
            {
              header: "Player",
              cell: ({ id, name }) => (
                <Named
                  name={<Breakable>{nameOf(id)}</Breakable>}
                  badge={id.startsWith("device:") && <Badge>Device</Badge>}
                >
                  {name && name !== nameOf(id) && <Breakable>Plays as {name}</Breakable>}
                </Named>
              ),
            },
            { header: "Pets", cell: (player) => <PetNames {...player} /> },
            { header: "Points", kind: "number", cell: ({ points }) => count(points) },
            { header: "Level", kind: "number", cell: ({ level }) => level },
            { header: "Experience", kind: "number", cell: ({ experience }) => count(experience) },
            {
              header: "Actions",
              kind: "actions",
              cell: (player) => <Actions {...{ service, player }} name={nameOf(player.id)} />,
            },
          ]}
        />
      )}
    </Paged>
  );
}

export function OwnStanding({ service }: OfService): ReactNode {
  return (
    <Loaded query={useMethod<Player>(service, "status")}>
      {(player) => <Standing {...{ service, player }} isOwn />}
    </Loaded>
  );
}

function PetNames({ pets }: Player): ReactNode {
  if (pets.length === 0) return <Muted>None</Muted>;
  return (
    <Stack gap={1}>
      {pets.map((pet) => (
        <div key={pet.name}>
          <Breakable>{pet.name}</Breakable> <Muted>{pet.species}</Muted> <Mood {...pet} />
        </div>
      ))}
    </Stack>
  );
}

function Actions({
  service,
  player,
  name,
}: OfService & { player: Player; name: string }): ReactNode {
  return (
    <>
      <DialogButton small label="Ledger" aria-label={`Ledger of ${name}`}>
        {(close) => (
          <Dialog title={name} wide isDismissable onClose={close}>
            <Stack gap={6}>
              <Standing {...{ service, player }} />
            </Stack>
          </Dialog>
        )}
      </DialogButton>
      <DialogButton small label="Grant" aria-label={`Grant points to ${name}`}>
        {(close) => <GrantDialog service={service} to={{ id: player.id, name }} onClose={close} />}
      </DialogButton>
    </>
  );
}
