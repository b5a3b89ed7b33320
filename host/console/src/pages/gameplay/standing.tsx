import type { ReactNode } from "react";
import { Badge, count, Facts, Muted, Section, Table, Time, type Tone } from "#ui";
import { Breakable, Named } from "../../manage/index.ts";
import { type OfService, Paged } from "../../services/index.ts";
import type { Pet, Player } from "./player.ts";

interface Entry {
  number: number;
  reason: string;
  amount: number;
  balance: number;
  at: string;
}

const TONES: Record<Pet["mood"], Tone> = {
  happy: "success",
  hungry: "warning",
  dirty: "warning",
  bored: "warning",
  sick: "danger",
};

export function Mood({ mood }: Pet): ReactNode {
  return <Badge tone={TONES[mood]}>{mood}</Badge>;
}

/** All of one player: their figures, their pets and their ledger. */
export function Standing(props: OfService & { player: Player; isOwn?: boolean }): ReactNode {
  const { service, player, isOwn } = props;
  const { experience, next_level_at: next, pets } = player;
  return (
    <>
      <Facts
        facts={{
          Points: count(player.points),
          Level: player.level,
          Experience: count(experience) + (next ? ` of ${count(next)} for the next level` : ""),
          "Left to win today": count(player.left_today),
          Badges: Object.keys(player.badges).join(", "),
        }}
      />
      {pets.length > 0 && (
        <Section title="Pets" description="Each need is from 0, which is dire, to 100.">
          <PetTable pets={pets} />
        </Section>
      )}
      <Section title="Ledger">
        <Paged<Entry> service={service} method="ledger" args={isOwn ? {} : { player: player.id }}>
          {(entries) => <Ledger entries={entries} />}
        </Paged>
      </Section>
    </>
  );
}

function PetTable({ pets }: { pets: Pet[] }): ReactNode {
  return (
    <Table
      label="Pets"
      rows={pets}
      rowKey={({ name }) => name}
      columns={[
        {
          header: "Pet",
          cell: (pet) => (
            <Named name={<Breakable>{pet.name}</Breakable>} badge={<Mood {...pet} />}>
              {pet.species}
            </Named>
          ),
        },
        { header: "Food", kind: "number", cell: ({ food }) => food },
        { header: "Cleanliness", kind: "number", cell: ({ cleanliness }) => cleanliness },
        { header: "Fun", kind: "number", cell: ({ fun }) => fun },
        { header: "Health", kind: "number", cell: ({ health }) => health },
      ]}
    />
  );
}

function Ledger({ entries }: { entries: Entry[] }): ReactNode {
  return (
    <Table
      label="Ledger"
      rows={entries}
      rowKey={({ number }) => number}
      empty={<Muted>No points have been won or spent.</Muted>}
      columns={[
        { header: "Reason", cell: ({ reason }) => <Breakable>{reason}</Breakable> },
        { header: "When", cell: ({ at }) => <Time at={at} /> },
        {
          header: "Points",
          kind: "number",
          cell: ({ amount }) => amount.toLocaleString("en", { signDisplay: "exceptZero" }),
        },
        { header: "Balance", kind: "number", cell: ({ balance }) => count(balance) },
      ]}
    />
  );
}
