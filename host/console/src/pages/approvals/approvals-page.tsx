import { Stamp } from "lucide-react";
import type { ReactNode } from "react";
import { useRights, useWorkspaceQuery } from "#host";
import { Empty, LinkButton, Loaded, Page, Section, Stack } from "#ui";
import { ApprovalCard } from "./approval-card.tsx";

export default function ApprovalsPage(): ReactNode {
  const can = useRights();
  const approvals = useWorkspaceQuery(
    ["approvals"],
    (workspace, signal) => workspace.request("GET", "/approvals", { signal }),
    { refetchInterval: 3000 },
  );
  return (
    <Page
      title="Approvals"
      description={
        can.manage
          ? "An approval covers one call, by that caller and with exactly those arguments."
          : "Your calls that wait for an admin's consent."
      }
      narrow
    >
      <Loaded query={approvals}>
        {({ approvals }) => {
          const waiting = approvals.filter(({ status }) => status === "pending");
          const decided = approvals.filter(({ status }) => status !== "pending");
          return (
            <>
              {waiting.length === 0 ? (
                <Empty
                  icon={Stamp}
                  title="Nothing waits"
                  action={<LinkButton href="/policy">See the policy</LinkButton>}
                >
                  A call shows here when its tool's policy is to ask.
                </Empty>
              ) : (
                <Stack gap={3}>
                  {waiting.map((approval) => (
                    <ApprovalCard key={approval.id} approval={approval} />
                  ))}
                </Stack>
              )}
              {decided.length > 0 && (
                <Section
                  title="Decided"
                  description="A decision stands for a day, or until its caller repeats the call."
                >
                  {decided.map((approval) => (
                    <ApprovalCard key={approval.id} approval={approval} />
                  ))}
                </Section>
              )}
            </>
          );
        }}
      </Loaded>
    </Page>
  );
}
