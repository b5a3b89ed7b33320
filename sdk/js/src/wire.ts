/** What each route takes and gives, read off the generated schema. */

import type { components, paths } from "./schema.ts";

/** Every JSON type of the API, by its name in the OpenAPI document. */
export type Schemas = components["schemas"];

export type Method = "GET" | "POST" | "PUT" | "PATCH" | "DELETE";

/** A body that is sent as it is. */
export type Bytes = Blob | ArrayBuffer | Uint8Array;

export interface Abortable {
  signal?: AbortSignal | undefined;
}

/** The paths that take `M`. */
export type Route<M extends Method> = {
  [P in keyof paths]: paths[P][Lowercase<M>] extends undefined ? never : P;
}[keyof paths];

export type Operation<M extends Method, P> = P extends keyof paths ? paths[P][Lowercase<M>] : never;

export const WORKSPACE = "/v1/workspaces/{workspace}";
export type InWorkspace<Rest extends string> = `${typeof WORKSPACE}${Rest}`;

/** The paths within a workspace that take `M`, without their common start. */
export type WorkspaceRoute<M extends Method> = RestOf<Route<M>>;
type RestOf<P> = P extends InWorkspace<infer Rest> ? Rest : never;

/** `Given` names the path's parameters that a handle fills in. */
export type RequestOptions<Op, Given extends string = never> = Abortable &
  PathOption<Omit<PathOf<Op>, Given>> &
  QueryOption<Op> &
  BodyOption<Op> & { headers?: Record<string, string> };

/** The options as a last argument, which may be left out when the route needs none. */
export type OptionsArgument<Op, Given extends string = never> =
  Abortable extends RequestOptions<Op, Given>
    ? [options?: RequestOptions<Op, Given>]
    : [options: RequestOptions<Op, Given>];

/** The JSON of a successful answer. */
export type Answer<Op> = Op extends { responses: infer ByStatus }
  ? JsonOf<ByStatus[keyof ByStatus & (200 | 201 | 202 | 204)]>
  : never;

/** The JSON of a request. */
export type JsonBody<Op> = Op extends { requestBody: infer Body } ? JsonOf<Body> : never;

export type Query<Op> = Op extends { parameters: { query?: infer Q } } ? NonNullable<Q> : never;

type JsonOf<Body> = Body extends { content: { "application/json": infer Json } } ? Json : undefined;

type PathOf<Op> = Op extends { parameters: { path: infer Path } } ? Path : object;

type PathOption<Path> = keyof Path extends never ? { path?: never } : { path: Path };

type QueryOption<Op> = Op extends { parameters: infer All }
  ? Pick<All, keyof All & "query">
  : never;

type BodyOption<Op> = Op extends { requestBody: infer Body }
  ? { body: Sendable<Body> }
  : Op extends { requestBody?: infer Body }
    ? { body?: Sendable<Body> }
    : never;

type Sendable<Body> = Body extends { content: infer ByType }
  ? ByType[keyof ByType] extends Blob
    ? Bytes
    : ByType[keyof ByType]
  : never;
