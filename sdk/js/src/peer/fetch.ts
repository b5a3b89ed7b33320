/** An HTTP request as a call on a link, so that the rest of the client works as it is. */

import type { Body, Exchange } from "./exchange.ts";
import { EMPTY, utf8 } from "./frame.ts";
import type { Link } from "./link.ts";

/** `Response` refuses a body for these. */
const WITHOUT_BODY = [204, 205, 304];

export async function fetchOn(link: Link, path: string, init: RequestInit): Promise<Response> {
  const [body, headers] = [bytesOf(init.body), new Headers(init.headers)];
  const size = body instanceof Blob ? body.size : body.length;
  // So the host can refuse what is too large before it has been sent.
  if (size > 0) headers.set("Content-Length", String(size));
  const head = { line: `${init.method ?? "GET"} ${path}`, fields: [...headers] };
  const exchange = await link.call(head, body, init.signal ?? undefined);
  const { line, fields } = await exchange.head();
  const reply = { status: Number(line), headers: fields };
  if (WITHOUT_BODY.includes(reply.status)) return new Response(null, reply);
  return new Response(exchange.isComplete ? await exchange.readAll() : streamOf(exchange), reply);
}

function bytesOf(body: RequestInit["body"]): Body {
  if (typeof body === "string") return utf8(body);
  if (body instanceof ArrayBuffer) return new Uint8Array(body);
  return body instanceof Blob || body instanceof Uint8Array ? body : EMPTY;
}

/** The host gets credit only for what the reader has taken. */
function streamOf(exchange: Exchange): ReadableStream<Uint8Array> {
  const source: UnderlyingDefaultSource<Uint8Array> = {
    async pull(stream) {
      const piece = await exchange.read();
      if (piece) stream.enqueue(piece);
      else stream.close();
    },
    cancel: (cause) => exchange.cancel(cause),
  };
  return new ReadableStream(source, { highWaterMark: 0 });
}
