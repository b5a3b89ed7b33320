// What the methods of the `content` service give.

import type { OfService } from "../../services/index.ts";

export const KINDS = { audio: "Audio", image: "Image", animation: "Animation" };

export interface Item {
  id: string;
  kind: keyof typeof KINDS;
  title: string;
  free: boolean;
  locales: Record<string, { current: number; versions: Version[] }>;
}

export interface Version {
  version: number;
  size: number;
  mime_type: string;
  published_at: string;
}

export interface OfItem extends OfService {
  item: Item;
}

export const FREE = {
  label: "Free",
  description: "Every device and member gets it, with no entitlement.",
};
