/** `/agents/new` is the form, so the page of an agent called "new" is `/agents/-new`. */
export function agentPath(name: string): string {
  return `/agents/${name === "new" ? "-new" : name}`;
}

export function agentOfPath(segment: string): string {
  return segment === "-new" ? "new" : segment;
}
