import { useMutation } from "@tanstack/react-query";
import { Search } from "lucide-react";
import type { KeyboardEvent, ReactNode } from "react";
import { useState } from "react";
import { tenon } from "#host";
import { Button, Choice, ErrorNotice, Muted, size, TextField } from "#ui";
import { signerName } from "../version.ts";
import styles from "./install.module.css";

const LAST_CATALOG = "tenon.catalog";

export function lastCatalog(): string {
  return localStorage.getItem(LAST_CATALOG) ?? "";
}

interface CatalogProps {
  catalog: string;
  wanted: string;
  onChange: (change: { catalog?: string; wanted?: string }) => void;
}

export function Catalog({ catalog, wanted, onChange }: CatalogProps): ReactNode {
  const [words, setWords] = useState("");
  const { mutate, data, error, isPending } = useMutation({
    mutationFn: () => tenon.request("GET", "/v1/catalog", { query: { url: catalog, words } }),
    onSuccess: () => localStorage.setItem(LAST_CATALOG, catalog),
  });
  // In these two fields Enter searches, where it would submit the form around them.
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    mutate();
  };
  return (
    <>
      <div className={styles.search} onKeyDownCapture={onKeyDown}>
        <TextField
          label="Catalog URL"
          placeholder="https://example.com/plugins"
          mono
          isRequired
          value={catalog}
          onChange={(catalog) => onChange({ catalog })}
        />
        <TextField label="Words" placeholder="any" value={words} onChange={setWords} />
        <Button icon={Search} isPending={isPending} isDisabled={!catalog} onPress={() => mutate()}>
          Search
        </Button>
      </div>
      {error && <ErrorNotice error={error} />}
      {data?.plugins.length === 0 && <Muted>Nothing in this catalog matches.</Muted>}
      {data && data.plugins.length > 0 && (
        <div className={styles.results}>
          <Choice
            label="Plugins in the catalog"
            hideLabel
            value={wanted.split("@")[0] ?? ""}
            onChange={(wanted) => onChange({ wanted })}
            options={data.plugins.map((it) => ({
              value: it.name,
              label: `${it.name} ${it.version}`,
              description: [it.description, size(it.size), signerName(it.signer)]
                .filter(Boolean)
                .join(" · "),
            }))}
          />
        </div>
      )}
      <TextField
        label="Plugin"
        placeholder="weather@^1.2"
        description="Its name, with a range of versions if you want one."
        mono
        isRequired
        value={wanted}
        onChange={(wanted) => onChange({ wanted })}
      />
    </>
  );
}
