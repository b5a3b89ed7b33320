export type { AgentHandle, StartOptions } from "./agent.ts";
export type { Approvals } from "./approvals.ts";
export { Tenon, type TenonOptions } from "./client.ts";
export { ClosedError, ConnectionError, TenonError } from "./errors.ts";
export type { FileOptions, Files, ReadOptions } from "./files.ts";
export type { TokenSource } from "./http/credentials.ts";
export type { Connection } from "./http/follow.ts";
export type { PeerTransport } from "./peer/channel.ts";
export type { Device } from "./peer/device.ts";
export type { Welcome } from "./peer/greeting.ts";
export type { Peer, PeerOptions } from "./peer/peer.ts";
export type { PeerTool } from "./peer/tools.ts";
export type { paths } from "./schema.ts";
export type { DeadLetter, ServiceFollowOptions, ServiceHandle } from "./service.ts";
export type { KeyStorage, Session, SignIn, SignInMethods } from "./session.ts";
export type {
  DeltaEvent,
  FollowOptions,
  StoredEvent,
  StreamEvent,
} from "./thread/events.ts";
export type { ChatOptions, SendOptions, ThreadHandle } from "./thread/handle.ts";
export type { Message } from "./thread/message.ts";
export type { CallOptions, Tools } from "./tools.ts";
export {
  type Conversation,
  EMPTY_CONVERSATION,
  type Entry,
  type EventOf,
  type MessageEntry,
  type PartOf,
  type ToolCall,
} from "./view/conversation.ts";
export { type PlanStep, planSteps } from "./view/plan.ts";
export { reduce } from "./view/reduce.ts";
export { type ThreadState, ThreadStore } from "./view/store.ts";
export type { Caption, Voice, VoiceOptions, VoiceState } from "./voice/voice.ts";
export type {
  Abortable,
  Answer,
  Bytes,
  InWorkspace,
  JsonBody,
  Method,
  Operation,
  Query,
  RequestOptions,
  Route,
  Schemas,
} from "./wire.ts";
export type { ThreadListing, WorkspaceHandle } from "./workspace.ts";
