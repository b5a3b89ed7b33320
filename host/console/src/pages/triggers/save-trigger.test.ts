import type { Schemas } from "@tenon/client";
import { expect, test, vi } from "vitest";
import type { Workspace } from "#host";
import { saveTrigger } from "./save-trigger.ts";

test("an argument that has been rounded is not saved", async () => {
  const request = vi.fn().mockResolvedValue({});
  const save = (channel: string): Promise<unknown> => {
    const json = `{"webhook": true, "tool": "post", "arguments": {"channel": ${channel}}}`;
    const workspace = { request } as unknown as Workspace;
    return saveTrigger(workspace, "inbox", JSON.parse(json) as Schemas["Trigger"]);
  };
  await expect(save("1234567890123456789")).rejects.toThrow("as a string");
  expect(request).not.toHaveBeenCalled();
  await save('"1234567890123456789"');
  expect(request).toHaveBeenCalledOnce();
});
