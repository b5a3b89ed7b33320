import type { ReactNode } from "react";
import * as Aria from "react-aria-components";
import { useSearchParam } from "./navigation.ts";

interface Tab {
  id: string;
  label: string;
  content: ReactNode;
}

/** A page's tabs. The chosen one is `?tab=` in the address. */
export function Tabs({
  label,
  tabs,
}: {
  label: string;
  tabs: readonly (Tab | false)[];
}): ReactNode {
  const [chosen, choose] = useSearchParam("tab");
  const shown = tabs.filter((tab) => tab !== false);
  return (
    <Aria.Tabs
      className="tabs"
      selectedKey={(shown.find((tab) => tab.id === chosen) ?? shown[0])?.id}
      onSelectionChange={(id) => choose(id === shown[0]?.id ? "" : String(id))}
    >
      <Aria.TabList aria-label={label} className="tab-list">
        {shown.map((tab) => (
          <Aria.Tab key={tab.id} id={tab.id} className="tab">
            {tab.label}
          </Aria.Tab>
        ))}
      </Aria.TabList>
      {shown.map((tab) => (
        <Aria.TabPanel key={tab.id} id={tab.id} className="tab-panel">
          {tab.content}
        </Aria.TabPanel>
      ))}
    </Aria.Tabs>
  );
}
