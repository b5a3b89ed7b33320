import type { ReactNode } from "react";
import * as Aria from "react-aria-components";

interface MeterProps {
  label: string;
  value: number;
  max: number;
  /** The same in words, such as "$3 of $5". */
  text: string;
}

/** How much of a limit is used. */
export function Meter({ label, value, max, text }: MeterProps): ReactNode {
  const share = max > 0 ? Math.min(value / max, 1) : 1;
  const tone = share === 1 ? "danger" : share >= 0.8 ? "warning" : "accent";
  return (
    <Aria.Meter aria-label={label} value={share} maxValue={1} valueLabel={text} className="meter">
      <span>{text}</span>
      <span className="meter-track" data-tone={tone}>
        <span style={{ width: `${share * 100}%` }} />
      </span>
    </Aria.Meter>
  );
}
