import { Languages, Pencil, Ticket, Upload } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Checkbox, Confirm, DialogButton, FormDialog, Select, TextField } from "#ui";
import { RowMenu, removal, useDraft } from "../../manage/index.ts";
import { EntitleDialog } from "./entitle-dialog.tsx";
import { FREE, type OfItem } from "./item.ts";
import { UploadDialog } from "./upload-dialog.tsx";
import { VersionsDialog } from "./versions-dialog.tsx";

type DialogProps = OfItem & { onClose: () => void };

export function ItemActions(props: OfItem): ReactNode {
  const { service, item } = props;
  return (
    <>
      <DialogButton small label="Versions" aria-label={`Versions of ${item.id}`}>
        {(close) => <VersionsDialog {...props} onClose={close} />}
      </DialogButton>
      <RowMenu
        of={item.id}
        actions={[
          {
            label: "Edit",
            icon: Pencil,
            dialog: (close) => <EditDialog {...props} onClose={close} />,
          },
          {
            label: "Upload a version or a locale",
            icon: Upload,
            dialog: (close) => <UploadDialog {...props} onClose={close} />,
          },
          !item.free && {
            label: "Entitle",
            icon: Ticket,
            dialog: (close) => <EntitleDialog service={service} items={item.id} onClose={close} />,
          },
          Object.keys(item.locales).length > 1 && {
            label: "Remove a locale",
            icon: Languages,
            dialog: (close) => <RemoveLocale {...props} onClose={close} />,
          },
          removal({
            verb: "Remove",
            name: item.id,
            warning:
              "All its locales and versions are deleted, and devices drop it at their next sync.",
            remove: () => service.call("remove", { id: item.id }),
          }),
        ]}
      />
    </>
  );
}

function EditDialog({ service, item, onClose }: DialogProps): ReactNode {
  const { values, field } = useDraft({ title: item.title, free: item.free });
  return (
    <FormDialog
      title={`Edit ${item.id}`}
      submit="Save"
      done={`${item.id} is saved`}
      onSubmit={() => service.call("edit", { id: item.id, ...values })}
      onClose={onClose}
    >
      <TextField label="Title" isRequired autoFocus {...field("title")} />
      <Checkbox {...FREE} {...field("free")} />
    </FormDialog>
  );
}

function RemoveLocale({ service, item, onClose }: DialogProps): ReactNode {
  const [locale, setLocale] = useState("");
  return (
    <Confirm
      title={`Remove a locale of ${item.id}?`}
      submit="Remove"
      done={`${locale} is removed`}
      onSubmit={() => service.call("remove", { id: item.id, locale })}
      onClose={onClose}
    >
      <Select
        label="Locale"
        description="All its versions are deleted. Its devices get the next locale that fits, or drop the item."
        options={Object.keys(item.locales)}
        isRequired
        value={locale}
        onChange={setLocale}
      />
    </Confirm>
  );
}
