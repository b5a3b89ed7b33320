import { ChevronLeft } from "lucide-react";
import { type ReactNode, useEffect, useId } from "react";
import { Link } from "./button.tsx";

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title} · Tenon`;
  }, [title]);
}

interface SectionProps {
  title: string;
  description?: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
}

interface PageProps extends SectionProps {
  back?: { href: string; label: string };
  badges?: ReactNode;
  /** For a page that is one form, or mostly prose. */
  narrow?: boolean;
}

export function Page({
  title,
  description,
  actions,
  back,
  badges,
  narrow,
  children,
}: PageProps): ReactNode {
  useTitle(title);
  return (
    <div className="page" data-narrow={narrow || undefined}>
      <header className="heading">
        <div>
          {back && (
            <Link href={back.href} className="back">
              <ChevronLeft />
              {back.label}
            </Link>
          )}
          <div className="row">
            <h1>{title}</h1>
            {badges}
          </div>
          {description && <p>{description}</p>}
        </div>
        {actions && <div className="row">{actions}</div>}
      </header>
      {children}
    </div>
  );
}

export function Section({ title, description, actions, children }: SectionProps): ReactNode {
  const id = useId();
  return (
    <section className="section" aria-labelledby={id}>
      <div className="heading">
        <div>
          <h2 id={id}>{title}</h2>
          {description && <p>{description}</p>}
        </div>
        {actions && <div className="row">{actions}</div>}
      </div>
      {children}
    </section>
  );
}
