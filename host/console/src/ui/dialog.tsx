import { X } from "lucide-react";
import { type ReactNode, useState } from "react";
import * as Aria from "react-aria-components";
import { Button, type ButtonProps, IconButton } from "./button.tsx";
import { Form, type FormProps } from "./form.tsx";

interface DialogProps {
  title: string;
  description?: ReactNode;
  onClose: () => void;
  wide?: boolean;
  /** A click outside closes it. Not for a dialog that one types in. */
  isDismissable?: boolean;
  role?: "dialog" | "alertdialog";
  children?: ReactNode;
}

/** Open for as long as it is rendered, so its state starts afresh each time. */
export function Dialog({
  title,
  description,
  onClose,
  wide,
  isDismissable,
  role,
  children,
}: DialogProps): ReactNode {
  return (
    <Aria.ModalOverlay
      isOpen
      onOpenChange={onClose}
      isDismissable={isDismissable}
      className="overlay"
    >
      <Aria.Modal className="modal" data-wide={wide || undefined}>
        <Aria.Dialog className="dialog" role={role}>
          <div className="dialog-header">
            <div>
              <Aria.Heading slot="title">{title}</Aria.Heading>
              {description && <p className="muted">{description}</p>}
            </div>
            <IconButton icon={X} label="Close" small onPress={onClose} />
          </div>
          <div className="dialog-body">{children}</div>
        </Aria.Dialog>
      </Aria.Modal>
    </Aria.ModalOverlay>
  );
}

type FormDialogProps<T> = Omit<DialogProps, "isDismissable"> & Omit<FormProps<T>, "onCancel">;

/** Closes on success, unless `onDone` is given to decide what follows. */
export function FormDialog<T>({
  title,
  description,
  onClose,
  wide,
  role,
  ...form
}: FormDialogProps<T>): ReactNode {
  return (
    <Dialog {...{ title, description, onClose, wide, role }}>
      <Form onDone={onClose} {...form} onCancel={onClose} />
    </Dialog>
  );
}

/** Asks before something that cannot be undone. Its children say what will be lost. */
export function Confirm<T>(props: FormDialogProps<T>): ReactNode {
  return <FormDialog danger role="alertdialog" {...props} />;
}

interface DialogButtonProps extends Omit<ButtonProps, "children" | "onPress"> {
  label: string;
  children: (close: () => void) => ReactNode;
}

export function DialogButton({ label, children, ...props }: DialogButtonProps): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button {...props} aria-haspopup="dialog" onPress={() => setOpen(true)}>
        {label}
      </Button>
      {isOpen && children(() => setOpen(false))}
    </>
  );
}
