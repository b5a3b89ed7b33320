// What the methods of the `skills` service give.

export interface Skill {
  name: string;
  description: string;
  /** The one that agents get. */
  version: number;
  latest: number;
}

export interface Version {
  name: string;
  version: number;
  description: string;
  license: string | null;
  compatibility: string | null;
  /** By their paths. */
  files: Record<string, { size: number; executable: boolean }>;
  added_by: string;
  added_at: string;
}
