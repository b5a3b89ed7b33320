import type { Schemas } from "@tenon/client";

interface Kind {
  name: string;
  /** Of its scripts. */
  language: string;
  example?: string;
}

const KINDS = new Map<string, Kind>([
  ["js", { name: "JavaScript", language: "JavaScript", example: "console.log(6 * 7)" }],
  ["python", { name: "Python", language: "Python", example: "print(6 * 7)" }],
  ["linux", { name: "Linux", language: "sh", example: "ls -l" }],
  ["android", { name: "Android", language: "sh", example: "getprop ro.product.model" }],
]);

export function kindNamed(kind: string): Kind {
  return KINDS.get(kind) ?? { name: kind, language: kind };
}

const PLACES: Record<Schemas["Place"], [where: string, means: string]> = {
  wasm: ["inside WebAssembly", "Each script gets a fresh instance, which keeps to this grant."],
  local: ["on the host's machine", "A sandbox shares its folder, and keeps to this grant."],
  remote: ["on a remote service", "Its folder is synced, and the host cannot limit its network."],
  device: ["on a device", "Each is one of a fixed number, and has no folder."],
};

/** "Linux, on the host's machine". */
export function driverInBrief({ kind, place }: Schemas["DriverTraits"]): string {
  return `${kindNamed(kind).name}, ${PLACES[place][0]}`;
}

export function aboutDriver(traits: Schemas["DriverTraits"]): string {
  return `${driverInBrief(traits)}. ${PLACES[traits.place][1]}`;
}
