// What the methods of the `knowledge` service give.

export type Status = "pending" | "indexing" | "ready" | "failed";

export interface Document {
  id: string;
  source: string;
  title: string | null;
  tags: string[];
  status: Status;
  error: string | null;
  notes: string[];
  passages: number;
  indexed: number;
  added_by: string;
  updated_at: string;
}

export interface Overview {
  waiting: number;
  ready: number;
  failed: number;
  passages: number;
  embedding_model: string | null;
  embedded: number;
  embedding_error: string | null;
}

export type Mode = "hybrid" | "text" | "vector";

export interface Passage {
  document: string;
  source: string;
  title: string;
  /** In a PDF, its page. */
  headings: string[];
  number: number;
  text: string;
}

export interface Found {
  passages: Passage[];
  mode: Mode;
  note?: string;
}

/** Only commas part them, since a tag may hold spaces. */
export function tagsIn(typed: string): string[] {
  return typed
    .split(",")
    .map((tag) => tag.trim())
    .filter(Boolean);
}
