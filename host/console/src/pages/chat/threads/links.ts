import { useSearchParam } from "#ui";

/** Gives the address of a thread, or of a new chat, with the list left on the same project. */
export function useThreadLinks(): (thread?: string) => string {
  const [project] = useSearchParam("project");
  const query = project ? `?project=${encodeURIComponent(project)}` : "";
  return (thread) => (thread ? `/chat/${thread}` : "/chat") + query;
}
