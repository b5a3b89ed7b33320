// The filters live in the address, so that a search can be passed on.

import { type ReactNode, useEffect, useState } from "react";
import { Columns, TextField, useSearchParam } from "#ui";
import { filled } from "../../manage/index.ts";

export function Filters(): ReactNode {
  return (
    <Columns min={140}>
      <Filter name="action" label="Action" placeholder="secret.*" />
      <Filter name="who" label="Who" placeholder="ada@example.com" />
      <Filter name="from" label="From" type="date" />
      <Filter name="to" label="To" type="date" />
    </Columns>
  );
}

function Filter({
  name,
  ...props
}: {
  name: string;
  label: string;
  placeholder?: string;
  type?: string;
}): ReactNode {
  const [value, setValue] = useSearchParam(name);
  return <TextField {...props} value={value} onChange={setValue} />;
}

/** As the host takes it. */
export function useFilter(): Partial<Record<"name" | "who" | "since" | "until", string>> {
  const action = useTyped("action");
  return {
    // A plain word finds each action that holds it.
    name: action && /^[\w.-]+$/.test(action) ? `*${action}*` : action,
    who: useTyped("who"),
    since: moment(useTyped("from"), "00:00"),
    until: moment(useTyped("to"), "23:59:59.999"),
  };
}

/** Follows a filter once the typing pauses. */
function useTyped(name: string): string | undefined {
  const [value] = useSearchParam(name);
  const [settled, settle] = useState(value);
  useEffect(() => {
    const timer = setTimeout(settle, 250, value);
    return () => clearTimeout(timer);
  }, [value]);
  return filled(settled);
}

/** In the person's own zone, like the times in the table. A year that is half typed is no filter yet. */
function moment(day: string | undefined, time: string): string | undefined {
  const date = new Date(`${day}T${time}`);
  return date.getTime() > 0 ? date.toISOString() : undefined;
}
