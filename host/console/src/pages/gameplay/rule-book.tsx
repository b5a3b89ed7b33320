import type { ReactNode } from "react";
import { useRights } from "#host";
import { Card, Columns, count, Facts, LinkButton, Loaded, Muted, plural, Section } from "#ui";
import { type OfService, useMethod } from "../../services/index.ts";
import type { Rules } from "./player.ts";

export function RuleBook({ service }: OfService): ReactNode {
  const can = useRights();
  const rules = useMethod<Rules>(service, "rules");
  return (
    <Section
      title="Rules"
      description={can.manage && "Each is a setting of the service."}
      actions={
        can.manage && (
          <LinkButton href={`/plugins/${service.name}?consent=1`}>Change the settings</LinkButton>
        )
      }
    >
      <Loaded query={rules}>
        {(rules) => (
          <Columns min={240}>
            {Object.entries(chaptersOf(rules)).map(([title, facts]) => (
              <Card key={title}>
                <h3>{title}</h3>
                {Object.keys(facts).length > 0 ? <Facts facts={facts} /> : <Muted>None</Muted>}
              </Card>
            ))}
          </Columns>
        )}
      </Loaded>
    </Section>
  );
}

function chaptersOf(rules: Rules): Record<string, Record<string, string>> {
  const points = (amount: number): string => plural(amount, "point");
  const weights = Object.values(rules.species).reduce((sum, weight) => sum + weight, 0);
  return {
    "Each player": {
      "Starts with": points(rules.starting_points),
      "Wins a day": `up to ${points(rules.daily_cap)}`,
      "A day ends": `at midnight, UTC${rules.utc_offset}`,
      Keeps: `up to ${plural(rules.most_pets, "pet")}`,
    },
    "A win gives": worded(rules.games, points),
    Prices: worded(rules.prices, (price) => (price ? points(price) : "free")),
    "Care restores": worded(rules.gains, count),
    "Needs fall in an hour": worded(rules.decay, (rate, need) =>
      need === "health" ? `${count(rate)} for each need at 0` : count(rate),
    ),
    "Chance of each species": worded(rules.species, (weight) =>
      (weight / weights).toLocaleString("en", { style: "percent", maximumSignificantDigits: 3 }),
    ),
    "Experience for a level": Object.fromEntries(
      rules.levels.map((start, nth) => [`Level ${nth + 2}`, count(start)]),
    ),
    Badges: worded(rules.badges, ({ count: of, least }) =>
      of === "level" ? `level ${least}` : plural(least, of.replace(/s$/, "")),
    ),
  };
}

function worded<T>(
  table: Record<string, T>,
  word: (value: T, name: string) => string,
): Record<string, string> {
  return Object.fromEntries(Object.entries(table).map(([name, it]) => [name, word(it, name)]));
}
