import { RefreshCw, Tag } from "lucide-react";
import { type ReactNode, useState } from "react";
import { FormDialog, TextField, useAction } from "#ui";
import { RowMenu, removal } from "../../manage/index.ts";
import type { OfService } from "../../services/index.ts";
import { type Document, tagsIn } from "./documents.ts";

type OfDocument = OfService & { document: Document };

export function DocumentActions({ service, document }: OfDocument): ReactNode {
  const named = { documents: [document.id] };
  const update = useAction(() => service.call("update", named));
  return (
    <RowMenu
      of={document.source}
      actions={[
        service.offers("tag") && {
          label: "Change tags",
          icon: Tag,
          dialog: (close) => <TagDialog {...{ service, document }} onClose={close} />,
        },
        service.offers("update") && {
          label: "Read again",
          icon: RefreshCw,
          run: () => update.mutate(),
        },
        service.offers("remove") &&
          removal({
            verb: "Remove",
            name: document.source,
            warning: "Searches no longer find it. Its source is left where it is.",
            remove: () => service.call("remove", named),
          }),
      ]}
    />
  );
}

function TagDialog(props: OfDocument & { onClose: () => void }): ReactNode {
  const { service, document, onClose } = props;
  const [tags, setTags] = useState(document.tags.join(", "));
  return (
    <FormDialog
      title="Change tags"
      description={document.source}
      submit="Save"
      onSubmit={() => service.call("tag", { document: document.id, tags: tagsIn(tags) })}
      onClose={onClose}
    >
      <TextField
        label="Tags"
        description="With commas between them."
        autoFocus
        value={tags}
        onChange={setTags}
      />
    </FormDialog>
  );
}
