const SOCKET = "unix:";

/** The program or the socket that a command names. */
export function targetOf(command: string): { target: string; isSocket: boolean } {
  const isSocket = command.startsWith(SOCKET);
  return {
    isSocket,
    target: isSocket ? command.slice(SOCKET.length) : command.replace(/ .*/s, ""),
  };
}

export function givesFullControl(command: string): boolean {
  return targetOf(command).isSocket || /\{any\}/i.test(command);
}

/** Spells out the characters that would be invisible, or would reorder what is around them. */
export function legible(text: string): string {
  return text.replace(/\p{C}/gu, (hidden) => `\\u{${hidden.codePointAt(0)?.toString(16)}}`);
}
