// Gives the assistant one task, prints what it does, and saves the pictures that it takes.
import { writeFile } from "node:fs/promises";
import { Tenon } from "@tenon/client";

const { TENON_URL = "http://127.0.0.1:7878", TENON_TOKEN, TENON_THREAD } = process.env;
const workspace = new Tenon({ url: TENON_URL, token: TENON_TOKEN }).workspace("default");
const thread = TENON_THREAD
  ? workspace.thread(TENON_THREAD)
  : await workspace.agent("assistant").start();
console.log(`[thread ${thread.id}]`);

for await (const event of thread.chat(process.argv.slice(2).join(" "))) {
  if (event.type === "delta") process.stdout.write(event.text ?? "");
  if (event.type === "tool_started") console.log(`[${event.name}]`);
  if (event.type === "message") await savePictures(event);
  if (event.type === "run_ended") {
    console.log(`\n[${event.run.error?.message ?? event.run.status}]`);
    process.exitCode = event.run.status === "completed" ? 0 : 1;
  }
}

async function savePictures({ id, message }) {
  const pictures = message.parts.filter((part) => part.mime_type === "image/png");
  for (const [index, { blob }] of pictures.entries()) {
    const file = `picture-${id}-${index}.png`;
    await writeFile(file, (await thread.blob(blob)).stream());
    console.log(`[saved ${file}]`);
  }
}
