import csv from "papaparse";
import type { ReactNode } from "react";
import { Muted } from "#ui";
import styles from "./files.module.css";

const MOST_ROWS = 200;
const MOST_COLUMNS = 50;

/** The start of a CSV file, whose first line is taken to name the columns. */
export default function Sheet({ name, text }: { name: string; text: string }): ReactNode {
  const { data } = csv.parse<string[]>(text, { skipEmptyLines: true });
  const [header = [], ...rows] = data.slice(0, MOST_ROWS + 1);
  const width = Math.max(header.length, ...rows.map((row) => row.length));
  const columns = [...Array(Math.min(width, MOST_COLUMNS)).keys()];
  return (
    <>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard has to be able to scroll it */}
      <section className={styles.sheet} aria-label={name} tabIndex={0}>
        <table>
          <thead>
            <tr>
              {columns.map((column) => (
                <th key={column}>{header[column]}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {[...rows.keys()].map((row) => (
              <tr key={row}>
                {columns.map((column) => (
                  <td key={column}>{rows[row]?.[column]}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </section>
      {(data.length > MOST_ROWS + 1 || width > MOST_COLUMNS) && (
        <Muted>
          Only the first {MOST_ROWS} rows and {MOST_COLUMNS} columns are shown.
        </Muted>
      )}
    </>
  );
}
