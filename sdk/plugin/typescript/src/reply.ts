/** `part` of `tenon:tool`. */
export type Part =
  | { tag: "text"; val: string }
  | { tag: "media"; val: { mimeType: string; data: Uint8Array; name: string | undefined } };

/**
 * A value with text, images or files beside it. Over MCP, text parts are shown in place of the
 * value's JSON.
 */
export class Reply<T = void> {
  readonly value: T;
  readonly parts: Part[] = [];

  constructor(value: T) {
    this.value = value;
  }

  /** A reply that will have only parts. */
  static empty(): Reply {
    return new Reply<void>(undefined);
  }

  text(text: string): this {
    this.parts.push({ tag: "text", val: text });
    return this;
  }

  /** Adds an image, a sound or any other file. `name` is a file name or a URI. */
  media(mimeType: string, data: Uint8Array, name?: string): this {
    this.parts.push({ tag: "media", val: { mimeType, data, name } });
    return this;
  }
}
