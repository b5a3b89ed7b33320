// What the pages of the built-in services have in common.

export { useFollowed } from "./following.ts";
export { HolderFields, holderOf, NOBODY, useHolderNames } from "./holders.tsx";
export { Paged } from "./paged.tsx";
export { PartialFailure, type Refusal } from "./partial-failure.tsx";
export { type OfService, type Service, useMethod, useServices } from "./service.ts";
export { ServicePage } from "./service-page.tsx";
