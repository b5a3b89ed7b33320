/** A browser's class, named so that the declarations also compile in a project with no DOM types. */
export type Dom<Name extends string> =
  typeof globalThis extends Record<Name, { prototype: infer Instance }> ? Instance : never;
