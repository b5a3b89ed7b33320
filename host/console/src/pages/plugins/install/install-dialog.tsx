import type { Schemas } from "@tenon/client";
import { type ReactNode, useState } from "react";
import { tenon } from "#host";
import {
  Button,
  Checkbox,
  Columns,
  Dialog,
  Form,
  NumberField,
  Stack,
  TextField,
  toast,
  useNavigate,
} from "#ui";
import { kindOf, takesGrant } from "../queries.ts";
import { versionName } from "../version.ts";
import { Review } from "./review.tsx";
import { firstSource, requestFor, SourceFields } from "./source.tsx";

interface InstallDialogProps {
  /** The plugin that this is a new version of. */
  replacing?: Schemas["PluginDetails"];
  onClose: () => void;
}

/** Two steps: say where it comes from, then read what a dry run found and agree. */
export function InstallDialog({ replacing, onClose }: InstallDialogProps): ReactNode {
  const navigate = useNavigate();
  const [source, setSource] = useState(() => firstSource(replacing?.origin));
  const [name, setName] = useState(replacing?.name ?? "");
  const [signer, setSigner] = useState("");
  const [allowMissing, setAllowMissing] = useState(false);
  const [preview, setPreview] = useState<Schemas["Installed"]>();
  const [isCanary, setCanary] = useState(false);
  const [share, setShare] = useState<number | undefined>(10);

  const install = (how: { dry_run?: boolean; canary?: string }): Promise<Schemas["Installed"]> => {
    const { query, body } = requestFor(source);
    const options = {
      name: name.trim() || undefined,
      signer: signer.trim() || undefined,
      allow_missing_imports: allowMissing,
    };
    return tenon.request("POST", "/v1/plugins", { query: { ...query, ...options, ...how }, body });
  };

  if (!preview) {
    return (
      <Dialog
        wide
        title={replacing ? `Install a new version of ${replacing.name}` : "Install a plugin"}
        description="The host compiles and checks it first. Nothing changes until you agree."
        onClose={onClose}
      >
        <Form
          key="source"
          submit="Review"
          onSubmit={() => install({ dry_run: true })}
          onDone={setPreview}
          onCancel={onClose}
        >
          <SourceFields source={source} onChange={setSource} />
          <details>
            <summary>Name, signer and imports</summary>
            <Stack>
              <Columns>
                <TextField
                  label="Name"
                  mono
                  description="If empty, the manifest's or the file's."
                  value={name}
                  onChange={setName}
                />
                <TextField
                  label="Signer"
                  mono
                  placeholder="sha256:…"
                  description="The key that has to have signed it."
                  value={signer}
                  onChange={setSigner}
                />
              </Columns>
              <Checkbox
                label="Accept imports that the host lacks"
                description="Calls that reach one fail."
                value={allowMissing}
                onChange={setAllowMissing}
              />
            </Stack>
          </details>
        </Form>
      </Dialog>
    );
  }

  const { previous } = preview;
  const isUpgrade = previous != null && previous.digest !== preview.digest;
  const asCanary = isUpgrade && isCanary;
  const finish = (installed: Schemas["Installed"]): void => {
    const taken = (asCanary && installed.canary?.version) || installed;
    // A reference is fetched anew, and may have been changed since the dry run.
    if (taken.digest === preview.digest) toast(`Installed ${installed.name} ${versionName(taken)}`);
    else
      toast(
        new Error(
          `The source changed after your review, and ${versionName(taken)} was installed. Check it, or roll back.`,
        ),
      );
    onClose();
    navigate(`/plugins/${installed.name}${!previous && takesGrant(installed) ? "?consent=1" : ""}`);
  };
  return (
    <Dialog
      wide
      title={`${isUpgrade ? "Replace" : "Install"} ${preview.name}?`}
      description={preview.description}
      onClose={onClose}
    >
      <Form
        key="review"
        submit={asCanary ? "Start canary" : isUpgrade ? "Replace" : "Install"}
        onSubmit={() => install({ canary: asCanary ? `${share}%` : undefined })}
        onDone={finish}
        onCancel={onClose}
        extra={<Button onPress={() => setPreview(undefined)}>Back</Button>}
      >
        <Review preview={preview} />
        {isUpgrade && kindOf(preview) === "tools" && (
          <Checkbox
            label="Try it as a canary first"
            description="It takes a share of the calls, and the host withdraws it if it fails more than the current version."
            value={isCanary}
            onChange={setCanary}
          />
        )}
        {asCanary && (
          <NumberField
            label="Share of calls (%)"
            isRequired
            minValue={1}
            maxValue={50}
            step={1}
            value={share}
            onChange={setShare}
          />
        )}
      </Form>
    </Dialog>
  );
}
