import { Search } from "lucide-react";
import { type ReactNode, useState } from "react";
import * as Aria from "react-aria-components";
import { separatorFault } from "./typed-number.ts";

export interface Labelled {
  label: string;
  /** Leaves the label to screen readers. */
  hideLabel?: boolean;
  description?: ReactNode;
}

function Parts({
  label,
  hideLabel,
  description,
  children,
}: Labelled & { children: ReactNode }): ReactNode {
  return (
    <>
      <Aria.Label className={hideLabel ? "visually-hidden" : "field-label"}>{label}</Aria.Label>
      {children}
      {description && (
        <Aria.Text slot="description" className="field-description">
          {description}
        </Aria.Text>
      )}
      <Aria.FieldError className="field-error" />
    </>
  );
}

interface TextFieldProps extends Labelled, Omit<Aria.TextFieldProps, "children" | "className"> {
  placeholder?: string;
  /** Makes it a text area of at least this many lines, which grows with its text. */
  rows?: number;
  mono?: boolean;
}

export function TextField({
  label,
  hideLabel,
  description,
  placeholder,
  rows,
  mono,
  ...props
}: TextFieldProps): ReactNode {
  const control = {
    placeholder,
    className: mono ? "control mono" : "control",
    ...(mono && { spellCheck: false, autoCapitalize: "none" }),
  };
  return (
    <Aria.TextField autoComplete="off" {...props} className="field">
      <Parts {...{ label, hideLabel, description }}>
        {rows ? (
          <Aria.TextArea
            {...control}
            rows={rows}
            style={{ minHeight: `max(${rows}lh + 12px, var(--control-height))` }}
          />
        ) : (
          <Aria.Input {...control} />
        )}
      </Parts>
    </Aria.TextField>
  );
}

interface NumberFieldProps
  extends Labelled,
    Omit<Aria.NumberFieldProps, "children" | "className" | "value" | "onChange"> {
  /** Undefined while the field is empty. */
  value: number | null | undefined;
  onChange: (value: number | undefined) => void;
  placeholder?: string;
}

export function NumberField({
  label,
  hideLabel,
  description,
  placeholder,
  value,
  onChange,
  minValue = -Infinity,
  maxValue = Infinity,
  step,
  validate,
  ...props
}: NumberFieldProps): ReactNode {
  const { locale } = Aria.useLocale();
  const [typed, setTyped] = useState("");
  // Given a range, React Aria would change what was typed to fit it, or else refuse all fractions.
  const fault = (number: number): string | undefined => {
    if (Number.isNaN(number)) return undefined;
    if (number < minValue) return `It has to be at least ${minValue}.`;
    if (number > maxValue) return `It may be at most ${maxValue}.`;
    if (step === 1 && !Number.isInteger(number)) return "It has to be a whole number.";
  };
  return (
    <Aria.NumberField
      formatOptions={{ maximumFractionDigits: 12 }}
      validate={(number) => separatorFault(typed, locale) ?? fault(number) ?? validate?.(number)}
      isWheelDisabled
      {...props}
      className="field"
      value={value ?? Number.NaN}
      onChange={(next) => onChange(Number.isNaN(next) ? undefined : next)}
    >
      <Parts {...{ label, hideLabel, description }}>
        <Aria.Input
          className="control"
          placeholder={placeholder}
          onInput={(event) => setTyped(event.currentTarget.value)}
          onPaste={(event) => setTyped(event.clipboardData.getData("text/plain"))}
        />
      </Parts>
    </Aria.NumberField>
  );
}

interface ListFieldProps extends Omit<TextFieldProps, "value" | "onChange" | "defaultValue"> {
  value: readonly string[];
  onChange: (value: string[]) => void;
}

const words = (text: string): string[] => text.split(/[\s,]+/).filter(Boolean);

/** Names or patterns, with commas or spaces between them. */
export function ListField({ value, onChange, ...props }: ListFieldProps): ReactNode {
  const [typed, setTyped] = useState("");
  // What was typed keeps its separators for as long as it stands for `value`.
  const text = words(typed).join() === value.join() ? typed : value.join(", ");
  const change = (next: string): void => {
    setTyped(next);
    onChange(words(next));
  };
  return <TextField mono {...props} value={text} onChange={change} />;
}

interface SearchFieldProps {
  label: string;
  value: string;
  onChange: (value: string) => void;
}

export function SearchField({ label, ...props }: SearchFieldProps): ReactNode {
  return (
    <Aria.SearchField {...props} aria-label={label} className="search">
      <Search />
      <Aria.Input className="control" placeholder={label} />
    </Aria.SearchField>
  );
}
