// Lines that the host captures with the call, beside what `console` prints.

import { log } from "wasi:logging/logging@0.1.0-draft";
import { askHost } from "./boundary.ts";

export function debug(message: string): void {
  askHost(() => log("debug", "", message));
}

export function info(message: string): void {
  askHost(() => log("info", "", message));
}

export function warn(message: string): void {
  askHost(() => log("warn", "", message));
}

export function error(message: string): void {
  askHost(() => log("error", "", message));
}
