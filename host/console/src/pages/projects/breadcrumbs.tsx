import type { ReactNode } from "react";
import { Link } from "#ui";
import styles from "./files.module.css";
import { folderHref, type Place } from "./place.ts";

export function Breadcrumbs({ folder: { project, path } }: { folder: Place }): ReactNode {
  const names = path.split("/").filter(Boolean);
  if (names.length === 0) return null;
  const steps = ["Files", ...names].map((name, depth) => ({
    name,
    href: folderHref({ project, path: names.slice(0, depth).join("/") }),
  }));
  return (
    <nav aria-label="Folder">
      <ol className={styles.breadcrumbs}>
        {steps.map(({ name, href }, depth) => (
          <li key={href}>
            {depth < names.length ? (
              <Link href={href}>{name}</Link>
            ) : (
              <span aria-current="page">{name}</span>
            )}
          </li>
        ))}
      </ol>
    </nav>
  );
}
