import { Check, ChevronDown } from "lucide-react";
import { type ReactNode, useId } from "react";
import * as Aria from "react-aria-components";
import type { Labelled } from "./fields.tsx";

export interface Option<T extends string = string> {
  value: T;
  label: string;
  /** Shown by `Choice` alone. */
  description?: ReactNode;
}

interface OneOf<T extends string> extends Labelled {
  options: readonly (Option<T> | T)[];
  value: T;
  onChange: (value: T) => void;
  isDisabled?: boolean;
}

function labelled<T extends string>(options: OneOf<T>["options"]): Option<T>[] {
  return options.map((it) => (typeof it === "string" ? { value: it, label: it } : it));
}

interface SelectProps<T extends string> extends OneOf<T> {
  /** Shown while `value` is "" and no option has that value. */
  placeholder?: string;
  isRequired?: boolean;
}

/** The browser's own, which no imitation matches on a phone. */
export function Select<T extends string>(props: SelectProps<T>): ReactNode {
  const { label, description, value } = props;
  const id = useId();
  const options = labelled(props.options);
  return (
    <div className="field">
      <label htmlFor={id} className={props.hideLabel ? "visually-hidden" : "field-label"}>
        {label}
      </label>
      <div className="select">
        <select
          id={id}
          className="control"
          value={value}
          required={props.isRequired}
          disabled={props.isDisabled}
          aria-describedby={description ? `${id}-description` : undefined}
          onChange={(event) => props.onChange(event.target.value as T)}
        >
          {!options.some((option) => option.value === value) && (
            <option value={value}>{value || (props.placeholder ?? "Choose…")}</option>
          )}
          {options.map((option) => (
            <option key={option.value} value={option.value}>
              {option.label}
            </option>
          ))}
        </select>
        <ChevronDown />
      </div>
      {description && (
        <span id={`${id}-description`} className="field-description">
          {description}
        </span>
      )}
    </div>
  );
}

interface CheckboxProps {
  label: ReactNode;
  description?: ReactNode;
  value: boolean;
  onChange: (value: boolean) => void;
  isDisabled?: boolean;
}

export function Checkbox({ label, description, value, ...props }: CheckboxProps): ReactNode {
  return (
    <Aria.CheckboxField {...props} isSelected={value} className="tick-field">
      <Aria.CheckboxButton className="tick">
        <span className="tick-box">
          <Check />
        </span>
        <span>{label}</span>
      </Aria.CheckboxButton>
      {description && (
        <Aria.Text slot="description" className="field-description">
          {description}
        </Aria.Text>
      )}
    </Aria.CheckboxField>
  );
}

/** Radio buttons, for a few options that each need a sentence. */
export function Choice<T extends string>({
  label,
  hideLabel,
  description,
  options,
  onChange,
  ...props
}: OneOf<T>): ReactNode {
  return (
    <Aria.RadioGroup {...props} onChange={(value) => onChange(value as T)} className="field choice">
      <Aria.Label className={hideLabel ? "visually-hidden" : "field-label"}>{label}</Aria.Label>
      {labelled(options).map((option) => (
        <Aria.RadioField key={option.value} value={option.value} className="tick-field">
          <Aria.RadioButton className="tick">
            <span className="tick-box round" />
            <span>{option.label}</span>
          </Aria.RadioButton>
          {option.description && (
            <Aria.Text slot="description" className="field-description">
              {option.description}
            </Aria.Text>
          )}
        </Aria.RadioField>
      ))}
      {description && (
        <Aria.Text slot="description" className="field-description">
          {description}
        </Aria.Text>
      )}
    </Aria.RadioGroup>
  );
}

/** A few short options side by side, for a view or a range. */
export function Segments<T extends string>({
  label,
  options,
  onChange,
  ...props
}: Omit<OneOf<T>, "hideLabel" | "description">): ReactNode {
  return (
    <Aria.RadioGroup
      {...props}
      aria-label={label}
      orientation="horizontal"
      onChange={(value) => onChange(value as T)}
      className="segments"
    >
      {labelled(options).map((option) => (
        <Aria.RadioField key={option.value} value={option.value}>
          <Aria.RadioButton className="segment">{option.label}</Aria.RadioButton>
        </Aria.RadioField>
      ))}
    </Aria.RadioGroup>
  );
}
