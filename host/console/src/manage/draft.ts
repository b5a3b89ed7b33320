import { useState } from "react";

/** What a form holds until it is sent. */
export interface Draft<T> {
  values: T;
  change: (some: Partial<T>) => void;
  /** The props that tie a field to one of the values. */
  field: <K extends keyof T>(key: K) => { value: T[K]; onChange: (value: T[K]) => void };
}

export function useDraft<T extends object>(initial: T): Draft<T> {
  const [values, setValues] = useState(initial);
  const change = (some: Partial<T>): void => setValues((rest) => ({ ...rest, ...some }));
  return {
    values,
    change,
    field: (key) => ({
      value: values[key],
      onChange: (value) => setValues((rest) => ({ ...rest, [key]: value })),
    }),
  };
}

/** A field that was left blank is left out of the request. */
export function filled(text: string): string | undefined {
  return text.trim() || undefined;
}
