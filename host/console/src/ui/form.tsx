import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useRef, useState } from "react";
import * as Aria from "react-aria-components";
import { refresh } from "#host";
import { Button } from "./button.tsx";
import { ErrorNotice } from "./notice.tsx";
import { toast } from "./toast.tsx";

export interface FormProps<T> {
  /** The button's label. */
  submit: string;
  /** If it throws, the form shows why and keeps what was typed. */
  onSubmit: () => Promise<T>;
  /** Called on success, once the page has been read again. */
  onDone?: (result: T) => void;
  /** A toast for success. */
  done?: string;
  onCancel?: () => void;
  danger?: boolean;
  isDisabled?: boolean;
  /** More buttons, at the other end of the row. */
  extra?: ReactNode;
  children?: ReactNode;
}

export function Form<T>(props: FormProps<T>): ReactNode {
  const { mutate, isPending, error } = useMutation({
    mutationFn: async () => {
      const result = await props.onSubmit();
      await refresh();
      if (props.done) toast(props.done);
      props.onDone?.(result);
    },
  });
  // A press takes the focus from a corrected field, whose error then goes. The button must stay put.
  const fields = useRef<HTMLDivElement>(null);
  const [minHeight, holdHeight] = useState<number>();
  return (
    <Aria.Form
      className="form"
      onSubmit={(event) => {
        event.preventDefault();
        // React would pass it on to a form that this one's dialog was opened from.
        event.stopPropagation();
        if (!isPending) mutate();
      }}
    >
      {props.children && (
        <div ref={fields} className="form-fields" style={{ minHeight }}>
          {props.children}
        </div>
      )}
      <div
        className="form-end"
        onPointerDownCapture={() => holdHeight(fields.current?.offsetHeight)}
        onClickCapture={() => holdHeight(undefined)}
      >
        {error && <ErrorNotice error={error} />}
        <div className="form-buttons">
          <Button
            type="submit"
            variant={props.danger ? "danger" : "primary"}
            isPending={isPending}
            isDisabled={props.isDisabled}
          >
            {props.submit}
          </Button>
          {props.onCancel && <Button onPress={props.onCancel}>Cancel</Button>}
          {props.extra && <div className="form-extra">{props.extra}</div>}
        </div>
      </div>
    </Aria.Form>
  );
}
