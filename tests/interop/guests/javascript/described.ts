// The world `described`, for jco.

type Part =
  { tag: "text"; val: string } | { tag: "media"; val: { mimeType: string; data: Uint8Array } };

const swatch = {
  name: "swatch",
  description: "Draws a colour.",
  inputSchema: JSON.stringify({
    type: "object",
    properties: { colour: { type: "string", pattern: "^#[0-9a-f]{6}$" } },
    required: ["colour"],
  }),
  outputSchema: JSON.stringify({ type: "object", required: ["rgb"] }),
  readOnly: true,
  idempotent: true,
};

export const tools = {
  list(): (typeof swatch)[] {
    return [swatch];
  },

  call(request: { arguments: string }): { value: string; parts: Part[] } {
    const { colour }: { colour: string } = JSON.parse(request.arguments);
    const rgb = [1, 3, 5].map((at) => Number.parseInt(colour.slice(at, at + 2), 16));
    if (!rgb.some(Boolean)) throw { message: "black is not a colour", invalidArguments: true };
    const data = Uint8Array.of(...new TextEncoder().encode("P6 1 1 255\n"), ...rgb);
    return {
      value: JSON.stringify({ rgb }),
      parts: [
        { tag: "text", val: colour },
        { tag: "media", val: { mimeType: "image/x-portable-pixmap", data } },
      ],
    };
  },
};
