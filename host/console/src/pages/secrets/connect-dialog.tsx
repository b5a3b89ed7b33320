import { ExternalLink } from "lucide-react";
import type { ReactNode } from "react";
import { refresh, useWorkspaceQuery } from "#host";
import { Button, Dialog, LinkButton, Loaded, Row, Stack } from "#ui";

export function ConnectDialog({ name, onClose }: { name: string; onClose: () => void }): ReactNode {
  const connection = useWorkspaceQuery(
    ["secrets", name, "connect"],
    (workspace) =>
      workspace.request("POST", "/secrets/{secret}/connect", { path: { secret: name } }),
    // Each read makes a new link, so there is one for each time that this opens.
    { staleTime: "static", gcTime: 0 },
  );
  const finish = (): void => {
    onClose();
    void refresh();
  };
  return (
    <Dialog title={`Connect ${name}`} onClose={finish}>
      <Loaded query={connection}>
        {({ link }) => (
          <Stack>
            <p>Allow access in a new tab, and then come back here. The link works once.</p>
            <Row>
              <LinkButton
                variant="primary"
                icon={ExternalLink}
                href={link}
                target="_blank"
                rel="noreferrer"
              >
                Open {new URL(link).host}
              </LinkButton>
              <Button onPress={finish}>Done</Button>
            </Row>
          </Stack>
        )}
      </Loaded>
    </Dialog>
  );
}
