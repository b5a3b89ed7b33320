import { type UseMutationResult, useMutation } from "@tanstack/react-query";
import { refresh } from "#host";
import { toast } from "./toast.tsx";

/** A change that needs no form. A toast says how it went, and the page is read again. */
export function useAction<Input = void, Output = unknown>(
  change: (input: Input) => Promise<Output>,
  done?: string,
): UseMutationResult<Output, Error, Input> {
  return useMutation({
    mutationFn: change,
    onSuccess: () => done && toast(done),
    onError: (error) => toast(error),
    onSettled: refresh,
  });
}
