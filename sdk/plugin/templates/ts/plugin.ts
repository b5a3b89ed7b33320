import { config } from "tenon-plugin";

interface Greeting {
  /** Whom to greet. */
  name: string;
}

/**
 * Greets someone by name.
 * @readOnly
 */
export function greet({ name }: Greeting): string {
  return `${config.require("greeting")}, ${name}!`;
}
