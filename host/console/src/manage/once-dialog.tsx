import { type ComponentProps, type ReactNode, useState } from "react";
import { Button, CodeBlock, Dialog, FormDialog, Row, Stack } from "#ui";

/** What the host tells only once: a token, a link or a signing secret. */
export interface Disclosed {
  title: string;
  note: ReactNode;
  /** By their labels. */
  values: Record<string, string | null | undefined>;
}

type OnceDialogProps = Omit<ComponentProps<typeof FormDialog<Disclosed | undefined>>, "onDone">;

/** A form that gives way to what its request has disclosed, or closes if that is nothing. */
export function OnceDialog({ onSubmit, ...form }: OnceDialogProps): ReactNode {
  const [disclosed, setDisclosed] = useState<Disclosed>();
  if (!disclosed) {
    const finish = (result?: Disclosed): void => (result ? setDisclosed(result) : form.onClose());
    return <FormDialog {...form} onSubmit={onSubmit} onDone={finish} />;
  }
  return (
    <Dialog title={disclosed.title} onClose={form.onClose}>
      <Stack>
        <p>{disclosed.note}</p>
        {Object.entries(disclosed.values).map(
          ([label, value]) => value && <CodeBlock key={label} label={label} code={value} full />,
        )}
        <Row justify="end">
          <Button variant="primary" onPress={form.onClose}>
            Done
          </Button>
        </Row>
      </Stack>
    </Dialog>
  );
}
