import { LoaderCircle, type LucideIcon, Upload } from "lucide-react";
import type { ReactNode } from "react";
import * as Aria from "react-aria-components";

interface Look {
  variant?: "primary" | "secondary" | "quiet" | "danger";
  small?: boolean;
  icon?: LucideIcon;
  children?: ReactNode;
}

export type ButtonProps = Look & Omit<Aria.ButtonProps, "children" | "className">;

/**
 * A pending button keeps the focus and takes no press. React Aria's own `isPending` would announce
 * it by its id, which leaves an unnamed image in the page when its dialog closes.
 */
function pressable({ isPending, ...props }: Aria.ButtonProps): Aria.ButtonProps {
  return isPending ? { ...props, onPress: undefined, "aria-disabled": true } : props;
}

export function Button({
  variant = "secondary",
  small,
  icon: Icon,
  children,
  ...props
}: ButtonProps): ReactNode {
  return (
    <Aria.Button
      {...pressable(props)}
      className="button"
      data-variant={variant}
      data-small={small || undefined}
    >
      {props.isPending ? <LoaderCircle className="spin" /> : Icon && <Icon />}
      {children}
    </Aria.Button>
  );
}

type IconButtonProps = Omit<ButtonProps, "children"> & { icon: LucideIcon; label: string };

export function IconButton({
  label,
  variant = "quiet",
  small,
  icon: Icon,
  ...props
}: IconButtonProps): ReactNode {
  return (
    <Aria.Button
      {...pressable(props)}
      aria-label={label}
      className="button icon-button"
      data-variant={variant}
      data-small={small || undefined}
    >
      <span title={label}>{props.isPending ? <LoaderCircle className="spin" /> : <Icon />}</span>
    </Aria.Button>
  );
}

type LinkProps = Omit<Aria.LinkProps, "children"> & { href: string; children?: ReactNode };

/** `href` is a path within the workspace. */
export function Link(props: LinkProps): ReactNode {
  return <Aria.Link className="link" {...props} />;
}

export function LinkButton({
  variant = "secondary",
  small,
  icon: Icon,
  children,
  ...props
}: Look & LinkProps): ReactNode {
  return (
    <Aria.Link {...props} className="button" data-variant={variant} data-small={small || undefined}>
      {Icon && <Icon />}
      {children}
    </Aria.Link>
  );
}

interface FileButtonProps extends ButtonProps {
  onFiles: (files: File[]) => void;
  accept?: string[];
  multiple?: boolean;
  /** Chooses a folder, and gives all files beneath it. */
  folder?: boolean;
}

export function FileButton({
  onFiles,
  accept,
  multiple,
  folder,
  ...props
}: FileButtonProps): ReactNode {
  return (
    <Aria.FileTrigger
      acceptedFileTypes={accept}
      allowsMultiple={multiple}
      acceptDirectory={folder}
      onSelect={(files) => files?.length && onFiles([...files])}
    >
      <Button icon={Upload} {...props} />
    </Aria.FileTrigger>
  );
}
