import type { ReactNode } from "react";
import { useRights } from "#host";
import { Page } from "#ui";
import { Budgets } from "./budgets.tsx";
import { Usage } from "./usage.tsx";

export default function UsagePage(): ReactNode {
  const can = useRights();
  return (
    <Page
      title="Usage and budgets"
      description={`What ${can.manage ? "this workspace has" : "you have"} spent on models. Days and months are in UTC.`}
    >
      <Usage />
      {can.manage && <Budgets />}
    </Page>
  );
}
