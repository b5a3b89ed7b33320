import { SearchX } from "lucide-react";
import { type ReactNode, useState } from "react";
import {
  Card,
  Columns,
  Empty,
  Form,
  Link,
  Muted,
  Notice,
  plural,
  Section,
  Select,
  Sentence,
  TextField,
  urlOf,
} from "#ui";
import { Breakable, useDraft } from "../../manage/index.ts";
import type { OfService } from "../../services/index.ts";
import { folderHref } from "../projects/place.ts";
import { type Found, type Mode, type Passage, tagsIn } from "./documents.ts";
import styles from "./knowledge.module.css";

const RESULTS = 10;
const WAYS: Record<Mode, string> = {
  hybrid: "Words and meaning",
  text: "Words",
  vector: "Meaning",
};

export function Search({ service, hasModel }: OfService & { hasModel: boolean }): ReactNode {
  const { values, field } = useDraft<{ query: string; tags: string; mode: Mode }>({
    query: "",
    tags: "",
    mode: "hybrid",
  });
  const [found, setFound] = useState<Found>();
  const mode = hasModel ? values.mode : "text";
  const asked = { query: values.query, tags: tagsIn(values.tags), mode, limit: RESULTS };
  return (
    <>
      <Form submit="Search" onSubmit={() => service.call<Found>("search", asked)} onDone={setFound}>
        <TextField label="Question or words" isRequired maxLength={2000} {...field("query")} />
        <Columns>
          <TextField label="Only with these tags" placeholder="any" {...field("tags")} />
          <Select
            label="Search by"
            options={(Object.keys(WAYS) as Mode[]).map((value) => ({ value, label: WAYS[value] }))}
            isDisabled={!hasModel}
            {...field("mode")}
            value={mode}
          />
        </Columns>
      </Form>
      {found && <Results {...found} />}
    </>
  );
}

function Results({ passages, mode, note }: Found): ReactNode {
  const summary = `${plural(passages.length, "passage")}, by ${WAYS[mode].toLowerCase()}`;
  return (
    <Section title="Results" description={<span role="status">{summary}</span>}>
      {note && (
        <Notice tone="warning">
          <Sentence text={note} />
        </Notice>
      )}
      {passages.length === 0 && <Empty icon={SearchX} title="No passage fits" />}
      {passages.map((passage) => (
        <Cited key={`${passage.document} ${passage.number}`} {...passage} />
      ))}
    </Section>
  );
}

function Cited({ source, title, headings, number, text }: Passage): ReactNode {
  const trail = [title, ...headings.filter((heading) => heading !== title)].join(" › ");
  return (
    <article aria-label={trail}>
      <Card>
        <div className={styles.citation}>
          <h3>{trail}</h3>
          <Breakable>
            <Source source={source} /> <Muted>· passage {number}</Muted>
          </Breakable>
        </div>
        <p className={styles.passage} dir="auto">
          {text}
        </p>
      </Card>
    </article>
  );
}

function Source({ source }: { source: string }): ReactNode {
  const url = /^https?:\/\//.test(source) && urlOf(source);
  if (url) {
    return (
      <a className="link" href={url.href} target="_blank" rel="noopener noreferrer nofollow">
        {source}
      </a>
    );
  }
  const path = source.split("/").slice(0, -1).join("/");
  return <Link href={folderHref({ project: undefined, path })}>{source}</Link>;
}
