import { GraduationCap } from "lucide-react";
import type { ReactNode } from "react";
import {
  Badge,
  Button,
  CodeBlock,
  Facts,
  Loaded,
  Row,
  Section,
  useParam,
  useSearchParam,
} from "#ui";
import { Breakable } from "../../manage/index.ts";
import { type OfService, ServicePage, useMethod } from "../../services/index.ts";
import { Files } from "./files.tsx";
import type { Skill, Version } from "./skill.ts";
import { SkillActions } from "./skill-actions.tsx";
import { Versions } from "./versions.tsx";

export default function SkillPage(): ReactNode {
  const name = useParam("name");
  return (
    <ServicePage
      plugin="skills"
      icon={GraduationCap}
      title={name}
      back={{ href: "/skills", label: "Skills" }}
      actions={(service) => <SkillActions {...{ service, name }} />}
    >
      {(service) => <Details {...{ service, name }} />}
    </ServicePage>
  );
}

function Details({ service, name }: OfService & { name: string }): ReactNode {
  const [chosen, choose] = useSearchParam("version");
  const skills = useMethod<Skill[]>(service, "list");
  const history = useMethod<Version[]>(service, "versions", { name });
  const details = (versions: Version[], all: Skill[]): ReactNode => {
    const active = all.find((it) => it.name === versions[0]?.name)?.version;
    const numbered = (number?: number) => versions.find(({ version }) => version === number);
    const shown = numbered(Number(chosen)) ?? numbered(active);
    if (!shown) return null;
    return (
      <>
        <Facts
          facts={{
            About: <Breakable>{shown.description}</Breakable>,
            Version: (
              <Row>
                {shown.version}
                {shown.version === active ? (
                  <Badge tone="success">Active</Badge>
                ) : (
                  <>
                    <Badge tone="warning">Agents get version {active}</Badge>
                    <Button small onPress={() => choose("")}>
                      Show that one
                    </Button>
                  </>
                )}
              </Row>
            ),
            Needs: shown.compatibility,
            Licence: shown.license,
          }}
        />
        <Instructions service={service} of={shown} />
        <Files service={service} of={shown} />
        <Versions {...{ service, versions, active }} shown={shown.version} onShow={choose} />
      </>
    );
  };
  return (
    <Loaded query={history}>
      {(versions) => <Loaded query={skills}>{(all) => details(versions, all)}</Loaded>}
    </Loaded>
  );
}

/** As its source: a model obeys also what rendered Markdown would hide. */
function Instructions({ service, of: { name, version } }: OfService & { of: Version }): ReactNode {
  const loaded = useMethod<{ instructions: string }>(service, "load", { name, version });
  return (
    <Section title="Instructions">
      <Loaded query={loaded}>
        {({ instructions }) => <CodeBlock code={instructions} language="markdown" />}
      </Loaded>
    </Section>
  );
}
