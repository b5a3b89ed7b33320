import type { ReactNode } from "react";

export interface Column<T> {
  header: string;
  cell: (row: T) => ReactNode;
  /** `number` is set to the right. `actions` is too, and its header is not shown. */
  kind?: "number" | "actions";
  hideOnPhone?: boolean;
}

interface TableProps<T> {
  label: string;
  rows: readonly T[];
  rowKey: (row: T) => string | number;
  /** The first names the row. Give `false` for one that this person does not get. */
  columns: readonly (Column<T> | false)[];
  /** Stands in for a table with no rows. */
  empty?: ReactNode;
}

/** A table that is wider than the page scrolls, which the keyboard has to be able to do. */
function focusableWhileWide(frame: HTMLDivElement): () => void {
  const observer = new ResizeObserver(() => {
    if (frame.scrollWidth > frame.clientWidth) frame.tabIndex = 0;
    else frame.removeAttribute("tabindex");
  });
  for (const element of [frame, ...frame.children]) observer.observe(element);
  return () => observer.disconnect();
}

/** On a phone each row becomes a block, with each value after its column's name. */
export function Table<T>({ label, rows, rowKey, columns, empty }: TableProps<T>): ReactNode {
  if (rows.length === 0 && empty) return empty;
  const shown = columns.filter((column) => column !== false);
  return (
    <div className="table" ref={focusableWhileWide}>
      <table aria-label={label}>
        <thead>
          <tr>
            {shown.map(({ header, kind }) => (
              <th key={header} scope="col" data-kind={kind}>
                <span className={kind === "actions" ? "visually-hidden" : undefined}>{header}</span>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={rowKey(row)}>
              {shown.map(({ header, cell, kind, hideOnPhone }) => (
                <td key={header} data-label={header} data-kind={kind} data-wide-only={hideOnPhone}>
                  <div>{cell(row)}</div>
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
