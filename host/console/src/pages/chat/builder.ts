/** The built-in agent that writes agents. It cannot be edited, and so has no voice. */
export const BUILDER = "builder";
