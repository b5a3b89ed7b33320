// What the pages that list, add and remove things have in common.

export { AddButton, WhileAdding } from "./adding.tsx";
export { Breakable } from "./breakable.tsx";
export { type Draft, filled, useDraft } from "./draft.ts";
export { MoreFields } from "./more-fields.tsx";
export { Named } from "./named.tsx";
export { Names } from "./names.tsx";
export { NewNameField } from "./new-name-field.tsx";
export { type Disclosed, OnceDialog } from "./once-dialog.tsx";
export { removal } from "./removal.tsx";
export { RoleChoice } from "./role-choice.tsx";
export { type RowAction, RowMenu } from "./row-menu.tsx";
