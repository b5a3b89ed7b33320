"""The JSON of the API. scripts/generate.py writes this from the OpenAPI document."""

from __future__ import annotations

from typing import Any, Literal, NotRequired, TypeAlias, TypedDict

Access: TypeAlias = Literal["read", "write"]


class Activation(TypedDict):
    version: int


class Actor(TypedDict):
    """Whom a record names as having done something."""

    token: NotRequired[str | None]
    """The id of the token that they used."""
    who: str
    """A person's name, `token:ID`, `end-user:SUBJECT`, `device:ID`, `plugin:NAME`, `administrator`, or `host` itself."""


AgentName: TypeAlias = str


ApprovalStatus: TypeAlias = Literal["pending", "approved", "denied"]


AskedHost: TypeAlias = str


class Attachment(TypedDict):
    data: str
    """Base64."""
    mime_type: NotRequired[str | None]
    """Absent, it follows from the name."""
    name: str


Author: TypeAlias = Literal["user", "assistant", "tool"]


class CallFigures(TypedDict):
    """The times are within 2%, and 0 where there was no call."""

    calls: int
    failed: int
    """Those whose outcome is none of `ok`, `cancelled` and `approval_required`."""
    median_us: int
    p95_us: int


CallStatus: TypeAlias = Literal["ok", "failed", "denied", "unknown", "not_run"]


Callers: TypeAlias = Literal["agent", "member", "device", "admin"]


class Calls(TypedDict):
    ended: int
    failed: int


CanaryShare: TypeAlias = str


Code: TypeAlias = Literal[
    "invalid_arguments",
    "invalid_component",
    "unauthorized",
    "forbidden",
    "approval_required",
    "not_found",
    "method_not_allowed",
    "conflict",
    "too_large",
    "range_not_satisfiable",
    "tool_failed",
    "too_many_calls",
    "unavailable",
    "internal",
]


CommandTemplate: TypeAlias = str


Concealed: TypeAlias = str
"""
A password or a key. It has no `Display`, and its `Debug` shows nothing, so that it reaches a
log or a message only through [`reveal`](Self::reveal).
"""


class Credentials2(TypedDict):
    """What follows `#link=` in a one-time link."""

    link: Concealed
    """What follows `#link=` in a one-time link."""


class Defaults(TypedDict):
    """For what a request leaves out."""

    max_output_tokens: NotRequired[int | None]
    reasoning_effort: NotRequired[str | None]
    temperature: NotRequired[float | None]
    top_p: NotRequired[float | None]
    voice: NotRequired[str | None]


Delivery: TypeAlias = Literal["started", "queued", "steering", "answered"]


DeliveryKind: TypeAlias = Literal["event", "timer"]


class Delta(TypedDict):
    """A piece of a reply that is still arriving. It is not stored, and has no id."""

    reasoning: NotRequired[str]
    text: NotRequired[str]


DeviceKey: TypeAlias = str


DeviceName: TypeAlias = str


class DeviceTerms(TypedDict):
    """What a device may do, and for whom. This is also its stored form."""

    agent: NotRequired[AgentName | None]
    owner: NotRequired[str | None]
    """As `tenon whoami` names them. They may manage it, and their runs get its tools."""
    tools: NotRequired[list[str]]
    """Glob patterns of the tools that it may call by itself."""


Digest: TypeAlias = str


class Exec(TypedDict):
    arguments: NotRequired[list[str]]
    environment: NotRequired[dict[str, str]]
    fence: NotRequired[int | None]
    folder: NotRequired[str | None]
    """Where it starts, relative to the sandbox's folder."""
    input: NotRequired[str]
    script: NotRequired[str]
    """In the language of the sandbox's kind: JavaScript, Python, or that of `sh`."""
    stream: NotRequired[bool]
    """
    Answers with server-sent events: `stdout` and `stderr` with `data` in base64, and then `exit`
    with `exit_code`, or `error`.
    """
    timeout_ms: NotRequired[int | None]
    """Absent, 10 minutes."""


class ExecResult(TypedDict):
    exit_code: int
    stderr: str
    stdout: str
    truncated: bool
    """Whether either was longer than 1 MiB, and is cut off there."""


class FieldChange(TypedDict):
    """Null stands for a field that is at its default."""

    after: Any
    before: Any
    field: str


FileKind: TypeAlias = Literal["file", "folder", "other"]


class FilesRequest(TypedDict):
    access: Access
    reason: str


FiringStatus: TypeAlias = Literal["pending", "running", "done", "failed", "skipped", "unknown"]


class Folder1(TypedDict):
    """A folder within the workspace's own."""

    subfolder: str
    """A folder within the workspace's own."""


class Folder2(TypedDict):
    """A folder of the host's machine, by its absolute path."""

    mount: str
    """A folder of the host's machine, by its absolute path."""


Folder: TypeAlias = Folder1 | Folder2


class Health(TypedDict):
    status: str
    version: str


HostPattern: TypeAlias = str


class IceServer(TypedDict):
    """A STUN or TURN server for peers, as `RTCPeerConnection` takes it."""

    credential: NotRequired[str | None]
    urls: str
    username: NotRequired[str | None]


class IceServers(TypedDict):
    ice_servers: list[IceServer]


class IssuerAnswer(TypedDict):
    code: Concealed
    """As the issuer sent it back."""
    verifier: Concealed
    """That of the visit."""


class IssuerVisit(TypedDict):
    """A sign-in at the OIDC issuer that has been begun. The host keeps nothing of it."""

    state: str
    """Go on only if the issuer sends this back."""
    url: str
    """Where to send the browser."""
    verifier: str


Language: TypeAlias = Literal[
    "none",
    "arabic",
    "danish",
    "dutch",
    "english",
    "finnish",
    "french",
    "german",
    "greek",
    "hungarian",
    "italian",
    "norwegian",
    "portuguese",
    "romanian",
    "russian",
    "spanish",
    "swedish",
    "tamil",
    "turkish",
]


LogLevel: TypeAlias = Literal[
    "stdout", "stderr", "trace", "debug", "info", "warn", "error", "critical", "backtrace"
]


class LogLine(TypedDict):
    """One line that a guest printed or logged during a call."""

    level: LogLevel
    message: str


class Login(TypedDict):
    password: Concealed
    user: str


class McpError(TypedDict):
    code: int
    message: str


class McpFailure(TypedDict):
    """A JSON-RPC error."""

    error: McpError
    jsonrpc: str


ModelName: TypeAlias = str


Money: TypeAlias = float
"""In whatever currency the prices are. It counts billionths, so that sums do not drift."""


class Mount(TypedDict):
    """A folder of the host's machine that stands in for a workspace's own."""

    access: Access
    """The most that any grant in the workspace may allow."""
    path: str


class NamesRequest(TypedDict):
    names: list[str]
    reason: str


class NetworkRequest(TypedDict):
    hosts: list[AskedHost]
    reason: str


class NewDevice(DeviceTerms):
    key: DeviceKey
    name: NotRequired[DeviceName | None]


class NewDevices(TypedDict):
    devices: list[NewDevice]
    """Up to 5,000."""


class NewEndUserToken(TypedDict):
    expires_in: NotRequired[int | None]
    """In seconds: 900 if absent, and a day at most."""
    subject: str
    """The application's own id for the person."""
    tools: list[str]
    """Glob patterns of the tools that it reaches."""


class NewLease(TypedDict):
    drivers: NotRequired[list[str]]
    """Kinds, or enabled drivers, in the order to try them. Empty, `linux`."""
    expires_in: NotRequired[int | None]
    """Seconds from its last use. Absent, the driver's `expiry`."""
    name: NotRequired[str | None]
    """
    Leasing a name again takes it over, with a higher `fence`. Absent, it is the sandbox that
    your tool calls use.
    """
    project: NotRequired[str | None]
    """A project's id or name, for its folder in place of the workspace's."""


class NewPassword(TypedDict):
    again: NotRequired[Concealed | None]
    password: Concealed


class NewPreview(TypedDict):
    expires_in: NotRequired[int | None]
    """Seconds. Absent, an hour."""
    fence: NotRequired[int | None]
    port: NotRequired[int]


class NewRegistration(DeviceTerms):
    expires_in: NotRequired[int | None]
    """In seconds. Absent, a week."""
    uses: NotRequired[int | None]
    """How many devices may join by it. Absent, one."""


NodeState: TypeAlias = Literal["starting", "serving", "draining"]


class OAuth(TypedDict):
    authorize_url: NotRequired[str | None]
    """With it the grant is an authorisation code, and without it client credentials."""
    client_id: str
    scopes: NotRequired[list[str]]
    token_url: str


class OpenAiError(TypedDict):
    code: str
    """OpenAI's own where it has one, and otherwise the host's."""
    message: str
    param: NotRequired[str | None]
    type: NotRequired[str | None]
    upstream_status: NotRequired[int | None]
    """What the provider answered."""


class OpenAiFailure(TypedDict):
    """An error as OpenAI's clients read it."""

    error: OpenAiError


class OwnValue(TypedDict):
    value: Concealed


class PairingApproval(DeviceTerms):
    """Someone who is no admin becomes its owner, and can give only a name and an agent."""

    name: NotRequired[DeviceName | None]


class PeerTool(TypedDict):
    """A tool that a device or a page serves."""

    description: str
    idempotent: NotRequired[bool]
    input_schema: NotRequired[dict[str, Any] | None]
    """JSON Schema 2020-12 of the arguments. Absent, it takes none."""
    name: str
    read_only: NotRequired[bool]


Period: TypeAlias = Literal["daily", "monthly"]
"""In UTC."""


Place: TypeAlias = Literal["wasm", "local", "remote", "device"]
"""Where a driver's sandboxes are."""


PluginName: TypeAlias = str


Policy: TypeAlias = Literal["allow", "ask", "deny"]
"""What a workspace does when a tool is called. Each is stricter than the one before."""


class Prices(TypedDict):
    """For a million tokens. One for the cache that is absent is that of the input."""

    cache_read: NotRequired[Money | None]
    cache_write: NotRequired[Money | None]
    input: NotRequired[Money]
    minute: NotRequired[Money | None]
    output: NotRequired[Money]


class ProcessRequest(TypedDict):
    commands: dict[str, CommandTemplate]
    reason: str


class ProjectChange(TypedDict):
    """What is absent stays as it is. A new project needs a name."""

    name: NotRequired[str | None]
    shared_with: NotRequired[list[str] | None]


Rate: TypeAlias = str


Reason: TypeAlias = Literal[
    "error", "trap", "timeout", "memory", "result_too_large", "invalid_result"
]


class Receipt(TypedDict):
    """What became of a message. This is also its stored form."""

    after: int
    """Follow the events after this one to see all that it caused."""
    id: int
    """That of the `message` or `queued` event which holds it."""
    outcome: Delivery


class Renewal(TypedDict):
    expires_in: NotRequired[int | None]
    """Seconds from now, and from each later use. Absent, as before."""
    fence: NotRequired[int | None]


class ResourceMetadata(TypedDict):
    """As RFC 9728 has it."""

    authorization_servers: list[str]
    bearer_methods_supported: list[str]
    resource: str
    scopes_supported: list[str]


Role: TypeAlias = Literal["viewer", "member", "admin"]
"""What a person or a token may do in a workspace. Each role has the rights of those before it."""


class Rollback(TypedDict):
    to: NotRequired[str | None]
    """A version number, or the start of a digest. Absent, the version that the current one replaced."""


class Rotation(TypedDict):
    key_id: str
    """Names the new key, and tells nothing of it."""
    values: int
    """How many values are now encrypted under it."""


class Rule(TypedDict):
    decides: list[str]
    """The workspace's tools that this rule decides."""
    policy: Policy
    tools: str
    """A tool's name, or a glob pattern."""


class Rules(TypedDict):
    rules: list[Rule]


class RunError(TypedDict):
    code: str
    """`step_limit`, `cost_limit`, `workflow_failed`, or that of the model's error."""
    message: str
    retryable: bool
    """Whether a retry could succeed with nothing changed."""


RunStatus: TypeAlias = Literal[
    "running", "waiting", "completed", "failed", "cancelled", "interrupted"
]


SecretHost: TypeAlias = str


SecretName: TypeAlias = str


class SecretRequest(TypedDict):
    description: NotRequired[str]
    required: NotRequired[bool]


class SecretTerms(TypedDict):
    """All of a secret but its value. Changing any of it needs the value again."""

    header: NotRequired[str | None]
    """The one header that it goes in. Absent, `Authorization` and the usual API-key headers."""
    hosts: NotRequired[list[SecretHost]]
    in_sandbox: NotRequired[bool]
    """A program in a plugin's own sandbox may be given the value itself, and no placeholder."""
    oauth: NotRequired[OAuth | None]
    personal: NotRequired[bool]
    """Each caller has a value, or an authorisation, of their own."""
    query: NotRequired[str | None]
    """The query parameter that it goes in, instead of any header."""


SendMode: TypeAlias = Literal["queue", "steer", "interrupt"]


class Series(TypedDict):
    retention: NotRequired[str | None]
    """How long a point is kept after its moment, as in `30d`. Absent, for ever."""


class Service(TypedDict):
    base_url: str
    key: NotRequired[SecretName | None]
    name: str


class Setting(TypedDict):
    default: NotRequired[str | None]
    description: NotRequired[str]
    required: NotRequired[bool]


Shift: TypeAlias = Literal["added", "removed", "changed"]


Signer: TypeAlias = str


class ThreadChange(TypedDict):
    title: str


class ThreadUpdate1(TypedDict):
    """The deltas since the last message are void."""

    type: Literal["reset"]


Timestamp: TypeAlias = str


class ToolActivity(CallFigures):
    tool: str


class ToolSpec(TypedDict):
    """What a caller needs to know to call a tool."""

    description: str
    idempotent: bool
    """The plugin's own word that a repeated call has no further effect."""
    input_schema: dict[str, Any]
    """JSON Schema 2020-12 of the arguments."""
    name: str
    output_schema: NotRequired[dict[str, Any] | None]
    """JSON Schema of `result`, where the tool has one."""
    read_only: bool
    """The plugin's own word that the tool changes nothing."""


class Tools(TypedDict):
    tools: list[ToolSpec]


class Trigger(TypedDict):
    """
    One of `cron`, `at`, `webhook` and `event` says when, and one of `agent`, `tool` and `url`
    says what. This is also its stored form.
    """

    agent: NotRequired[AgentName | None]
    arguments: NotRequired[dict[str, Any]]
    at: NotRequired[str | None]
    """One moment, with an offset or else in `zone`: `2027-01-31T09:30`."""
    cron: NotRequired[str | None]
    """Five fields, or six that begin with the seconds."""
    event: NotRequired[str | None]
    """
    A glob pattern: `run.completed`, `run.failed`, `run.cancelled`, `run.interrupted`,
    `run.waiting`, or an action of the audit log. It needs an admin.
    """
    message: NotRequired[str | None]
    paused: NotRequired[bool]
    project: NotRequired[str | None]
    """Absent, its creator's personal one."""
    skip_missed: NotRequired[bool]
    """Passes over a slot that is over a minute late. Otherwise all that were missed fire as one."""
    tool: NotRequired[str | None]
    """Calls this tool with `arguments`."""
    url: NotRequired[str | None]
    """Sends a signed request here. It needs an admin."""
    webhook: NotRequired[bool]
    """Fires at a signed request to its URL."""
    zone: NotRequired[str | None]
    """As in `Europe/Oslo`. Absent, UTC."""


TriggerName: TypeAlias = str


class TriggerSummary(TypedDict):
    created_by: str
    """It runs with their rights."""
    definition: Trigger
    hook_url: NotRequired[str | None]
    """Where a webhook is to be sent."""
    name: TriggerName
    next: NotRequired[Timestamp | None]
    secret: NotRequired[str | None]
    """Signs its requests, in or out. Shown only when it is made, or replaced."""


class Triggers(TypedDict):
    triggers: list[TriggerSummary]


class UsageRow(TypedDict):
    """
    The attempts at models that share the first four fields. In a sum, those that it spans are absent.
    This is a stored format.
    """

    cache_read_tokens: int
    cache_write_tokens: int
    cost: Money
    day: NotRequired[str | None]
    estimated: int
    """Those whose tokens are a guess, since the vendor gave no count."""
    failures: int
    input_tokens: int
    model: NotRequired[str | None]
    output_tokens: int
    person: NotRequired[str | None]
    reasoning_tokens: int
    requests: int
    seconds: float
    token: NotRequired[str | None]


class UsageRows(TypedDict):
    rows: list[UsageRow]


class UserChange(TypedDict):
    """What is absent stays as it is."""

    disabled: NotRequired[bool | None]
    """Disabling also deletes the person's tokens and personal secrets, and stops their calls."""
    host_admin: NotRequired[bool | None]


UserName: TypeAlias = str


UserStatus: TypeAlias = Literal["active", "invited", "no_password", "disabled"]


class UserSummary(TypedDict):
    host_admin: bool
    name: UserName
    roles: dict[str, Role]
    status: UserStatus


class Version(TypedDict):
    digest: Digest
    installed_at: str
    signer: Signer
    size: int
    version: NotRequired[str | None]
    withdrawn: NotRequired[str | None]
    """Why the host ended it as a canary."""


Visitors: TypeAlias = Literal["anonymous", "member", "device", "admin"]


class Voice(TypedDict):
    """How an agent hears and speaks. This is also its stored form."""

    fallback: NotRequired[str | None]
    """What it says when it cannot answer. Absent, it beeps."""
    language: NotRequired[str | None]
    """The one that it listens for, as in `en`. Absent, the transcriber tells."""
    name: NotRequired[str | None]
    """Which of that model's voices."""
    recogniser: NotRequired[PluginName | None]
    speaker: ModelName
    """The model that speaks."""
    transcriber: ModelName
    """The model that turns speech into text."""


Wanted: TypeAlias = str


class WaysIn(TypedDict):
    oidc: bool


WorkspaceName: TypeAlias = str


class WorkspaceSummary(TypedDict):
    created_at: str
    mount: NotRequired[Mount | None]
    name: WorkspaceName
    plugins: list[PluginName]
    tool_count: int


class Workspaces(TypedDict):
    workspaces: list[WorkspaceSummary]


class ToolStartedHappening(TypedDict):
    call_id: str
    name: str
    type: Literal["tool_started"]


class ApprovalDecidedHappening(TypedDict):
    approval_id: str
    approved: bool
    by: NotRequired[str | None]
    """Absent where nobody decided in time."""
    call_id: str
    type: Literal["approval_decided"]


class QuestionHappening(TypedDict):
    """The next message of the run's person answers it."""

    call_id: str
    choices: list[str]
    text: str
    type: Literal["question"]


class SubAgentHappening(TypedDict):
    call_id: str
    task: str
    thread: str
    type: Literal["sub_agent"]


class NoteHappening(TypedDict):
    """From the workflow, as `plan`, or from the builder, as `proposal`."""

    data: Any
    kind: str
    type: Literal["note"]


class SummaryHappening(TypedDict):
    """The model now gets this in place of the messages up to `through`, which stay stored."""

    text: str
    through: int
    type: Literal["summary"]


class HeardHappening(TypedDict):
    """That message was spoken aloud, and cut off. It now has only this text."""

    message: int
    text: str
    type: Literal["heard"]


class TitleHappening(TypedDict):
    title: str
    type: Literal["title"]


class ResetHappening(TypedDict):
    """The model's step begins again, so the deltas since the last message are void."""

    type: Literal["reset"]


class OtherHappening(TypedDict):
    """One that a later release added."""

    type: Literal["other"]


class TextPart(TypedDict):
    text: str
    type: Literal["text"]


class MediaPart(TypedDict):
    data: str
    """Base64."""
    mime_type: str
    name: NotRequired[str | None]
    type: Literal["media"]


class TextPiece(TypedDict):
    text: str
    type: Literal["text"]


class ReasoningPiece(TypedDict):
    text: str
    type: Literal["reasoning"]


class RefusalPiece(TypedDict):
    text: str
    type: Literal["refusal"]


class FilePiece(TypedDict):
    blob: Digest
    mime_type: str
    name: NotRequired[str | None]
    size: int
    type: Literal["file"]


class ToolCallPiece(TypedDict):
    arguments: str
    """JSON, as the model wrote it."""
    id: str
    name: str
    type: Literal["tool_call"]


class ToolResultPiece(TypedDict):
    blob: NotRequired[Digest | None]
    call_id: str
    name: str
    status: CallStatus
    text: str
    type: Literal["tool_result"]


class ToolStartedEvent(TypedDict):
    call_id: str
    name: str
    type: Literal["tool_started"]
    at: Timestamp
    id: int
    """1, 2, 3… within its thread."""


class ApprovalDecidedEvent(TypedDict):
    approval_id: str
    approved: bool
    by: NotRequired[str | None]
    """Absent where nobody decided in time."""
    call_id: str
    type: Literal["approval_decided"]
    at: Timestamp
    id: int
    """1, 2, 3… within its thread."""


class QuestionEvent(TypedDict):
    """The next message of the run's person answers it."""

    call_id: str
    choices: list[str]
    text: str
    type: Literal["question"]
    at: Timestamp
    id: int
    """1, 2, 3… within its thread."""


class SubAgentEvent(TypedDict):
    call_id: str
    task: str
    thread: str
    type: Literal["sub_agent"]
    at: Timestamp
    id: int
    """1, 2, 3… within its thread."""


class NoteEvent(TypedDict):
    """From the workflow, as `plan`, or from the builder, as `proposal`."""

    data: Any
    kind: str
    type: Literal["note"]
    at: Timestamp
    id: int
    """1, 2, 3… within its thread."""


class SummaryEvent(TypedDict):
    """The model now gets this in place of the messages up to `through`, which stay stored."""

    text: str
    through: int
    type: Literal["summary"]
    at: Timestamp
    id: int
    """1, 2, 3… within its thread."""


class HeardEvent(TypedDict):
    """That message was spoken aloud, and cut off. It now has only this text."""

    message: int
    text: str
    type: Literal["heard"]
    at: Timestamp
    id: int
    """1, 2, 3… within its thread."""


class TitleEvent(TypedDict):
    title: str
    type: Literal["title"]
    at: Timestamp
    id: int
    """1, 2, 3… within its thread."""


class ResetEvent(TypedDict):
    """The model's step begins again, so the deltas since the last message are void."""

    type: Literal["reset"]
    at: Timestamp
    id: int
    """1, 2, 3… within its thread."""


class OtherEvent(TypedDict):
    """One that a later release added."""

    type: Literal["other"]
    at: Timestamp
    id: int
    """1, 2, 3… within its thread."""


class Accepted(TypedDict):
    user: UserName


class ActivityStep(CallFigures):
    at: Timestamp
    """Its start, which is a whole number of steps from 1970."""


class Agent(TypedDict):
    """One version of an agent. This is also its stored form."""

    as_tool: NotRequired[bool]
    """Offers it as the tool `agent-NAME`. Only an admin may set this."""
    config: NotRequired[dict[str, str]]
    """For the workflow."""
    description: NotRequired[str]
    first_tool: NotRequired[str | None]
    """A tool that the model has to call first in each run."""
    instructions: NotRequired[str]
    max_cost: NotRequired[Money | None]
    max_steps: NotRequired[int | None]
    """Replies of the model in one run, with those of its sub-agents. Absent, 50."""
    model: ModelName
    titles: NotRequired[bool]
    """Whether the model is asked for a title, after a thread's first run."""
    tools: NotRequired[list[str]]
    """
    Glob patterns. A run gets those of them that its caller may use. Absent, `*`, which leaves
    out other agents.
    """
    voice: NotRequired[Voice | None]
    workflow: NotRequired[PluginName | None]


class AgentSummary(TypedDict):
    available_tools: list[str]
    """The tools that it would have in a run of yours."""
    created_by: str
    """Beside admins, only they may edit it."""
    definition: Agent
    latest: int
    name: AgentName
    version: int
    """The one that new runs use. 0 for the built-in agent."""
    warnings: list[str]


class AgentVersion(TypedDict):
    """This is also its stored form."""

    created_at: Timestamp
    created_by: str
    definition: Agent
    version: int


class AgentVersions(TypedDict):
    versions: list[AgentVersion]


class Agents(TypedDict):
    agents: list[AgentSummary]


class Approval(TypedDict):
    """One call that needs a person's consent."""

    arguments: Any
    asked_at: Timestamp
    decided_by: NotRequired[str | None]
    digest: Digest
    """Of the plugin. Another version needs another approval."""
    expires_at: Timestamp
    id: str
    status: ApprovalStatus
    thread: NotRequired[str | None]
    """The thread whose run waits for it, and goes on as soon as it is decided."""
    tool: str
    who: str


class Approvals(TypedDict):
    approvals: list[Approval]


class Budget(TypedDict):
    """A bound on what models may cost. With none of `person`, `token` and `model`, in the whole workspace."""

    limit: Money
    model: NotRequired[ModelName | None]
    period: Period
    person: NotRequired[str | None]
    """As records name them. `*` gives each one a budget of this size."""
    token: NotRequired[str | None]
    """A token's id, or `*` for each."""
    warn: NotRequired[bool]
    """Calls go on past the limit."""


class Canary(TypedDict):
    """A version that takes a share of the calls."""

    calls: Calls
    other_calls: Calls
    """Those that went to the current version meanwhile."""
    share: CanaryShare
    version: Version


class Capabilities(TypedDict):
    events: NotRequired[NamesRequest | None]
    files: NotRequired[FilesRequest | None]
    models: NotRequired[NamesRequest | None]
    network: NotRequired[NetworkRequest | None]
    process: NotRequired[ProcessRequest | None]
    sandboxes: NotRequired[NamesRequest | None]
    tools: NotRequired[NamesRequest | None]


class CatalogEntry(TypedDict):
    """A plugin's newest version."""

    description: str
    digest: Digest
    name: PluginName
    path: str
    """From the index's folder."""
    signer: Signer
    size: int
    version: str


class CatalogPage(TypedDict):
    """What a catalog has of the plugins that match a search."""

    plugins: list[CatalogEntry]
    url: str
    """That of its index."""


class Collection(TypedDict):
    """A field is named by its keys from the document's root, with `.` between them."""

    filters: NotRequired[list[str]]
    """The fields by which a search can be narrowed."""
    indexes: NotRequired[dict[str, list[str]]]
    """The fields of each, by its name."""
    language: NotRequired[Language]
    """Whose word endings that search passes over."""
    text: NotRequired[list[str]]
    """The fields that a search for words looks in."""
    unique: NotRequired[dict[str, list[str]]]
    """Indexes in which no two documents are equal. One that lacks a field is left out."""


Comparison = TypedDict(
    "Comparison",
    {
        "changes": list[FieldChange],
        "from": int,
        "to": int,
    },
)


class Credentials1(TypedDict):
    """What a browser signs in with."""

    password: Login


class Credentials3(TypedDict):
    """What a browser signs in with."""

    oidc: IssuerAnswer


Credentials: TypeAlias = Credentials1 | Credentials2 | Credentials3
"""What a browser signs in with."""


class DeadLetter(TypedDict):
    """An event or a timer on its way to a service. This is also its stored form."""

    at: Timestamp
    """When it happened, or what it was set to."""
    attempts: int
    """Those that have failed."""
    data: Any
    error: NotRequired[str | None]
    """Of the last."""
    id: str
    kind: DeliveryKind
    name: str


class DeadLetters(TypedDict):
    letters: list[DeadLetter]
    next: NotRequired[str | None]
    """The `after` of the next page."""


class DeviceChange(TypedDict):
    """What is absent stays as it is, and null takes an owner or an agent away."""

    accept: NotRequired[Digest | None]
    agent: NotRequired[AgentName | None]
    blocked: NotRequired[bool | None]
    name: NotRequired[DeviceName | None]
    owner: NotRequired[str | None]
    """Taking a device from its owner deletes its threads and its memory."""
    tools: NotRequired[list[str] | None]


class DeviceConnection(TypedDict):
    digest: Digest
    """Of those tools. Until it is accepted, its owner does not get them."""
    is_accepted: bool
    since: Timestamp
    tools: list[PeerTool]
    """Those that it has declared."""


class Difference(TypedDict):
    after: Any
    before: Any
    name: str
    shift: Shift
    subject: str
    """
    `tool`, `argument`, `input schema`, `result schema`, `description`, `hints`, `request`,
    `setting`, `secret`, `signer`, `data version` or `callers`.
    """


class DriverTraits(TypedDict):
    kind: str
    """What a tool asks for, and so the language of its scripts: `js`, `python`, `linux`, `android`."""
    place: Place


class Error(TypedDict):
    """A failure as its user sees it: the cause, and the next step if there is one."""

    approval: NotRequired[str | None]
    """The id of the approval that the call waits for. Present with the code `approval_required`."""
    code: Code
    hint: NotRequired[str | None]
    message: str
    path: NotRequired[list[str] | None]
    """The keys that lead to the part of a plan that is at fault."""
    reason: NotRequired[Reason | None]
    retry_after: NotRequired[int | None]
    """Seconds until a rate limit lets the request through."""
    value: NotRequired[Any]
    """The `err` value of a function that returns a WIT `result`."""


class Event(TypedDict):
    """One thing that a change did, or would do. This is also a stored format."""

    action: str
    """Such as `plugin.install` or `secret.set`."""
    after: NotRequired[str | None]
    """In words. Absent for something removed."""
    before: NotRequired[str | None]
    """In words. Absent for something new."""
    target: str
    workspace: NotRequired[WorkspaceName | None]


class ExpiringToken(TypedDict):
    """A token that ends by itself."""

    expires_at: Timestamp
    token: str


class Failure(TypedDict):
    error: Error
    logs: NotRequired[list[LogLine] | None]
    """What the guest printed, in answer to a call that asked for it."""


class FileEntry(TypedDict):
    kind: FileKind
    modified_at: NotRequired[str | None]
    name: str
    size: int
    """In bytes. 0 for a folder."""


class Firing(TypedDict):
    """This is also its stored form."""

    cause: str
    """`schedule`, `webhook`, `manual`, or an event's name."""
    detail: NotRequired[str | None]
    """The start of the tool's result, or what went wrong."""
    due_at: Timestamp
    """Its slot, or when it was asked for."""
    id: str
    status: FiringStatus
    thread: NotRequired[str | None]
    """The one that it started."""


class Firings(TypedDict):
    firings: list[Firing]


class Grant(TypedDict):
    """All that a plugin may touch in one workspace. The default allows nothing."""

    commands: NotRequired[dict[str, CommandTemplate]]
    """What it may run on the host's machine, by the names that it knows them by."""
    config: NotRequired[dict[str, str]]
    dotenv: NotRequired[bool]
    """Shows `.env*` in a mounted folder."""
    events: NotRequired[list[str]]
    """Glob patterns of the events that a service hears beside its own, as `SERVICE:TOPIC`."""
    files: NotRequired[Access | None]
    folder: NotRequired[Folder | None]
    git_write: NotRequired[bool]
    """Allows changes to `.git` in a mounted folder."""
    hosts: NotRequired[list[HostPattern]]
    memory_bytes: NotRequired[int | None]
    models: NotRequired[list[str]]
    """Glob patterns of the models that it may ask."""
    only: NotRequired[list[str]]
    """Glob patterns of the plugin's own tools that the workspace offers. Empty, all of them."""
    sandboxes: NotRequired[list[str]]
    """The kinds of sandbox or the drivers that it may use, in the order in which they are tried."""
    secrets: NotRequired[dict[str, SecretName]]
    """The secrets that it may use, by the variable that holds each one's placeholder."""
    timeout_ms: NotRequired[int | None]
    tools: NotRequired[list[str]]
    """Glob patterns of the other tools that the plugin may call."""
    write_bytes: NotRequired[int | None]
    """What one call may write to files and key-value storage."""


class GroupSummary(TypedDict):
    name: str
    """As the OIDC issuer gives it."""
    roles: dict[str, Role]


class Identity(Actor):
    """Who a request comes from, and what they are where."""

    host_admin: bool
    roles: dict[str, Role]


class Lease(TypedDict):
    asleep: bool
    created_at: Timestamp
    driver: PluginName
    expires_at: Timestamp
    fence: int
    """A request that gives another is refused."""
    id: str
    jobs: int
    """Those that are running."""
    kind: str
    name: NotRequired[str | None]
    owner: NotRequired[str | None]
    """Absent for a plugin's own sandbox."""
    plugin: NotRequired[PluginName | None]
    project: NotRequired[str | None]
    restarts: int
    """How often its sandbox has failed and been replaced."""
    thread: NotRequired[str | None]


class Link(TypedDict):
    """A link for one person to open, once."""

    expires_at: Timestamp
    link: str


class Listing(TypedDict):
    entries: list[FileEntry]


class Model(TypedDict):
    """What a workspace means by a model's name."""

    allow_hosts: NotRequired[list[HostPattern]]
    """The private addresses that the base URL's name resolves to."""
    base_url: NotRequired[str | None]
    """Absent, the host fills in the provider's usual one."""
    context: NotRequired[int | None]
    """Tokens of input and output together."""
    defaults: NotRequired[Defaults]
    fallbacks: NotRequired[list[ModelName]]
    """Tried in order. Their own fallbacks are not."""
    model: str
    """The vendor's id."""
    options: NotRequired[dict[str, str]]
    """For the provider."""
    prices: NotRequired[Prices | None]
    provider: PluginName
    retries: NotRequired[int | None]
    secret: NotRequired[SecretName | None]
    timeout_ms: NotRequired[int | None]
    """For one attempt."""


class ModelSummary(TypedDict):
    abilities: list[str]
    """Of `chat`, `embed`, `transcribe` and `speak`, those that its provider exports."""
    name: ModelName
    problem: NotRequired[str | None]
    """Why it takes no requests now."""
    settings: Model


class Models(TypedDict):
    models: list[ModelSummary]


class NewAgent(TypedDict):
    as_tool: NotRequired[bool]
    """Offers it as the tool `agent-NAME`. Only an admin may set this."""
    config: NotRequired[dict[str, str]]
    """For the workflow."""
    description: NotRequired[str]
    first_tool: NotRequired[str | None]
    """A tool that the model has to call first in each run."""
    instructions: NotRequired[str]
    max_cost: NotRequired[Money | None]
    max_steps: NotRequired[int | None]
    """Replies of the model in one run, with those of its sub-agents. Absent, 50."""
    model: ModelName
    name: AgentName
    titles: NotRequired[bool]
    """Whether the model is asked for a title, after a thread's first run."""
    tools: NotRequired[list[str]]
    """
    Glob patterns. A run gets those of them that its caller may use. Absent, `*`, which leaves
    out other agents.
    """
    voice: NotRequired[Voice | None]
    workflow: NotRequired[PluginName | None]


class NewMessage(TypedDict):
    attachments: NotRequired[list[Attachment]]
    mode: NotRequired[SendMode | None]
    text: NotRequired[str]


class NewRole(TypedDict):
    role: Role


class NewRule(TypedDict):
    policy: Policy


class NewSecret(TypedDict):
    terms: SecretTerms
    value: NotRequired[Concealed | None]


class NewThread(TypedDict):
    agent: AgentName
    message: NotRequired[NewMessage | None]
    model: NotRequired[ModelName | None]
    project: NotRequired[str | None]
    """Its id, or its name. Absent, the caller's personal one."""
    title: NotRequired[str | None]
    """Absent, one is generated."""


class NewToken(TypedDict):
    expires_in: NotRequired[int | None]
    """In seconds. Absent, it lasts until it is revoked."""
    name: NotRequired[str | None]
    """A note on who holds it."""
    role: Role
    signing: NotRequired[bool]
    """Makes a key that signs requests, and is never sent itself."""
    tools: NotRequired[list[str]]
    """Glob patterns. With any, the token reaches these tools and nothing else."""
    user: NotRequired[UserName | None]


class NewUser(TypedDict):
    host_admin: NotRequired[bool]
    name: UserName
    roles: NotRequired[dict[str, Role]]


class NewWorkspace(TypedDict):
    mount: NotRequired[Mount | None]
    name: WorkspaceName
    plugins: NotRequired[dict[str, Grant]]
    """Plugins to enable from the start, with their grants."""


class Node(TypedDict):
    """One process of a cluster."""

    id: str
    """New at each start."""
    machine: str
    """The machine's name."""
    started_at: Timestamp
    state: NodeState
    url: NotRequired[str | None]
    """Where it listens, as its own machine sees that."""
    version: str


class Nodes(TypedDict):
    nodes: list[Node]
    """Empty for a host that is no cluster."""
    own: NotRequired[str | None]
    """The id of the node that has answered."""


class Origin(TypedDict):
    """The host only keeps this. Its clients read the catalog."""

    catalog: str
    """The URL of a catalog's index."""
    wanted: Wanted


class Pairing(TypedDict):
    """A device that waits for someone to enter its code."""

    code: str
    expires_at: Timestamp
    key: DeviceKey
    name: DeviceName | None


class Pairings(TypedDict):
    pairings: list[Pairing]


Part: TypeAlias = TextPart | MediaPart


class People(TypedDict):
    groups: list[GroupSummary]
    users: list[UserSummary]


Piece: TypeAlias = (
    TextPiece | ReasoningPiece | RefusalPiece | FilePiece | ToolCallPiece | ToolResultPiece
)


class PlannedBinding(TypedDict):
    grant: NotRequired[Grant]
    """The whole grant."""
    pin: NotRequired[str | None]
    plugin: NotRequired[PluginName | None]


class PlannedPlugin(TypedDict):
    allow_missing_imports: NotRequired[bool]
    component: NotRequired[str | None]
    """Base64. It may be left out where the plugin has that version already."""
    digest: Digest
    origin: NotRequired[Origin | None]
    signer: NotRequired[Signer | None]


class PluginSummary(TypedDict):
    built_in: bool
    canary: NotRequired[Canary | None]
    description: str
    digest: Digest
    driver: NotRequired[DriverTraits | None]
    name: PluginName
    origin: NotRequired[Origin | None]
    problem: NotRequired[str | None]
    """Why it could not be loaded."""
    services: list[Service]
    """From a provider's manifest."""
    signer: Signer
    """Who has to sign its next version."""
    tool_count: NotRequired[int | None]
    """Absent where its code is not loaded."""
    version: NotRequired[str | None]
    withdrawn: list[Digest]
    """The versions that the host has ended as canaries."""
    workspaces: list[WorkspaceName]
    """The workspaces that enable it."""


class Plugins(TypedDict):
    plugins: list[PluginSummary]


class Preview(TypedDict):
    expires_at: Timestamp
    url: str
    """It needs no token, and ends sooner if its lease does."""


class Project(TypedDict):
    """A folder of files, with its threads. This is also its stored form."""

    created_at: NotRequired[Timestamp | None]
    id: str
    name: str
    owner: str
    shared_with: list[str]
    """People as `tenon whoami` names them, or `*` for all who have a role in the workspace."""


class Projects(TypedDict):
    projects: list[Project]


class Quota(TypedDict):
    """What one workspace may use. What is absent has the host's default."""

    calls: NotRequired[int | None]
    """Calls at once."""
    rate: NotRequired[Rate | None]
    storage_bytes: NotRequired[int | None]
    """Files and key-value storage together."""


class Registration(DeviceTerms):
    """A token by which devices join. This is also its stored form."""

    expires_at: Timestamp
    id: str
    token: NotRequired[str | None]
    """Shown only when it is made."""
    uses_left: int


class Registrations(TypedDict):
    registrations: list[Registration]


class Remedy(TypedDict):
    """This is also a stored format."""

    grant: Grant
    """To add to the grant that it has."""
    plugin: PluginName
    """As the workspace enables it."""


class Removed(TypedDict):
    disabled_in: list[WorkspaceName]


class Request(TypedDict):
    grant: Grant
    reason: str
    """In the plugin's own words."""


class Run(TypedDict):
    """This is also its stored form."""

    agent_version: int
    by: str
    """Whose rights it has."""
    cost: Money
    error: RunError | None
    id: int
    """That of its `run_started` event."""
    input_tokens: int
    output_tokens: int
    status: RunStatus
    steps: int
    workflow: Digest | None


class SandboxDriver(TypedDict):
    image: NotRequired[str | None]
    most: NotRequired[int | None]
    """Absent where each job is a fresh instance."""
    name: PluginName
    plugin: PluginName
    problem: NotRequired[str | None]
    """Why it cannot be used, or why its last sandbox could not be made."""
    sandboxes: int
    """Leased, warm, or on their way."""
    traits: DriverTraits
    warm: int


class Sandboxes(TypedDict):
    drivers: list[SandboxDriver]
    leases: list[Lease]


class SecretSummary(TypedDict):
    name: SecretName
    plugins: list[PluginName]
    """The plugins that are granted it."""
    ready: bool
    """Whether a call of yours could use it now. If not, it lacks your value or an authorisation."""
    terms: SecretTerms
    updated_at: str
    values: int
    """How many personal values and authorisations it has."""


class Secrets(TypedDict):
    secrets: list[SecretSummary]


class ServiceEvent(TypedDict):
    """One that a service has published. This is also its stored form."""

    at: Timestamp
    data: Any
    id: int
    """Grows by one with each of the service's events."""
    topic: str


class ServiceMethod(ToolSpec):
    callers: list[Callers]


class ServiceSummary(TypedDict):
    data_version: int
    description: str
    methods: list[ServiceMethod]
    name: PluginName
    plugin: PluginName
    url: NotRequired[str | None]
    """The origin at which it serves HTTP, for members. Whoever has it can reach the service."""
    version: str


class ServiceTraits(TypedDict):
    """The `[service]` table of a manifest."""

    attempts: NotRequired[int]
    """At an event or a timer, before it is a dead letter."""
    collections: NotRequired[dict[str, Collection]]
    data_version: NotRequired[int]
    """Raising it has `migrate` run."""
    http: NotRequired[list[Visitors]]
    """Who may reach its HTTP handler through the host's own routes."""
    methods: NotRequired[dict[str, list[Callers]]]
    """Who may call each of its exports."""
    series: NotRequired[dict[str, Series]]
    subscribes: NotRequired[list[str]]
    """Glob patterns of its own topics that `on-event` gets."""


ServiceUpdate: TypeAlias = ServiceEvent | Failure
"""The data of one server-sent event."""


class Services(TypedDict):
    services: list[ServiceSummary]


class Session(TypedDict):
    expires_at: Timestamp
    key: str
    """Send it with each request as `Tenon-Session`. It works only beside the cookie."""


class Spent(TypedDict):
    budget: Budget
    name: str
    spent: Money
    """With what running calls have reserved. Under `*`, by whoever has spent most."""


class Thread(TypedDict):
    agent: AgentName
    created_at: Timestamp
    created_by: str
    id: str
    last_event: int
    """The id of its last event."""
    parent: str | None
    """The thread whose sub-agent works here."""
    project: str
    queued: int
    """Messages that wait for that run."""
    run: Run | None
    title: str
    updated_at: Timestamp


class ThreadLink(TypedDict):
    """Shows the thread as it was then to whoever has the link. This is also its stored form."""

    created_at: Timestamp
    created_by: str
    id: str
    url: NotRequired[str | None]
    """Shown only when it is made."""


class ThreadLinks(TypedDict):
    links: list[ThreadLink]


class ThreadMessage(TypedDict):
    at: Timestamp
    by: NotRequired[str | None]
    """The person, or the model."""
    id: int
    """That of its event."""
    parts: list[Piece]
    queued_as: NotRequired[int | None]
    role: Author


class Threads(TypedDict):
    next: str | None
    """Give it as `before` for the next page."""
    threads: list[Thread]


class TokenSummary(TypedDict):
    created_at: str
    expires_at: NotRequired[Timestamp | None]
    id: str
    name: NotRequired[str | None]
    role: Role
    signing: bool
    tools: list[str]
    user: NotRequired[UserName | None]


class Tokens(TypedDict):
    tokens: list[TokenSummary]


class Usage(TypedDict):
    """A workspace's quota, and how much of it is in use."""

    calls_limit: int
    calls_running: int
    quota: Quota
    """What has been set. The host's defaults stand for the rest."""
    storage_limit: int
    storage_used: int
    """Files and key-value storage, in bytes."""


class MessageHappening(TypedDict):
    """It joins the conversation. One from the assistant replaces the deltas before it."""

    message: ThreadMessage
    type: Literal["message"]


class QueuedHappening(TypedDict):
    """It joins the conversation later, as a `message` whose `queued_as` is this event's id."""

    message: ThreadMessage
    mode: SendMode
    type: Literal["queued"]


class RunStartedHappening(TypedDict):
    run: Run
    type: Literal["run_started"]


class RunWaitingHappening(TypedDict):
    """Nothing more happens until a person acts, or a timer ends."""

    run: Run
    type: Literal["run_waiting"]


class RunEndedHappening(TypedDict):
    run: Run
    type: Literal["run_ended"]


class ApprovalRequestedHappening(TypedDict):
    approval: Approval
    call_id: str
    type: Literal["approval_requested"]


class MessageEvent(TypedDict):
    """It joins the conversation. One from the assistant replaces the deltas before it."""

    message: ThreadMessage
    type: Literal["message"]
    at: Timestamp
    id: int
    """1, 2, 3… within its thread."""


class QueuedEvent(TypedDict):
    """It joins the conversation later, as a `message` whose `queued_as` is this event's id."""

    message: ThreadMessage
    mode: SendMode
    type: Literal["queued"]
    at: Timestamp
    id: int
    """1, 2, 3… within its thread."""


class RunStartedEvent(TypedDict):
    run: Run
    type: Literal["run_started"]
    at: Timestamp
    id: int
    """1, 2, 3… within its thread."""


class RunWaitingEvent(TypedDict):
    """Nothing more happens until a person acts, or a timer ends."""

    run: Run
    type: Literal["run_waiting"]
    at: Timestamp
    id: int
    """1, 2, 3… within its thread."""


class RunEndedEvent(TypedDict):
    run: Run
    type: Literal["run_ended"]
    at: Timestamp
    id: int
    """1, 2, 3… within its thread."""


class ApprovalRequestedEvent(TypedDict):
    approval: Approval
    call_id: str
    type: Literal["approval_requested"]
    at: Timestamp
    id: int
    """1, 2, 3… within its thread."""


class Activity(TypedDict):
    complete: bool
    """False where there were too many records, and only the newest are counted."""
    steps: list[ActivityStep]
    """Oldest first, and also those with no call."""
    tools: list[ToolActivity]
    """The 100 most called, in that order."""


class Applied(TypedDict):
    changes: list[Event]
    """What was done, or in a dry run would be."""
    unlisted: list[Event]
    """What pruning would do besides."""
    warnings: list[str]


class AuditEntry(Actor, Event):
    at: Timestamp
    id: int
    """Grows with each entry."""


class Budgets(TypedDict):
    budgets: list[Spent]


class CallFacts(Actor):
    """What repeated calls tend to have in common. This is also a stored format."""

    denials: list[str]
    """What its grant, or policy, kept it from."""
    digest: Digest | None
    error: str | None
    hosts: list[str]
    """Those that it sent a request to, as `host:port`."""
    logs: list[LogLine]
    """The end of what it printed."""
    outcome: str
    """`ok`, `cancelled`, the reason of a `tool_failed`, or the code of a refusal."""
    peak_memory: int
    """In bytes."""
    remedies: list[Remedy]
    """What would lift those denials, but for any that only a host administrator could."""
    tool: str
    via: str | None
    """The tool that made this call, if a plugin did."""


class CallRecord(CallFacts):
    at: Timestamp
    """When it ended."""
    duration_us: int
    id: int
    """Grows with each call that ends."""


class CallResult(TypedDict):
    content: NotRequired[list[Part]]
    """Text, images and files that the tool gave beside its result."""
    logs: NotRequired[list[LogLine] | None]
    result: Any


class Device(DeviceTerms):
    blocked_by: str | None
    connection: DeviceConnection | None
    created_at: Timestamp
    id: str
    key: DeviceKey
    last_seen: Timestamp | None
    name: DeviceName


class Devices(TypedDict):
    devices: list[Device]
    next: DeviceName | None


class Enable(TypedDict):
    """Enables a plugin, or changes how it is enabled."""

    grant: NotRequired[Grant]
    """Added to the grant that it has."""
    grant_requests: NotRequired[bool]
    """Also grants all that the manifest asks for."""
    pin: NotRequired[str | None]
    """Holds the workspace at a version: `current`, a version number, or the start of a digest."""
    plugin: NotRequired[PluginName | None]
    reset: NotRequired[bool]
    """Starts from an empty grant and no pin."""
    unpin: NotRequired[bool]


class Enabled(TypedDict):
    """A plugin as one workspace enables it."""

    digest: NotRequired[Digest | None]
    grant: Grant
    is_service: NotRequired[bool]
    name: PluginName
    pinned: bool
    plugin: PluginName
    problem: NotRequired[str | None]
    """Why it offers no tools."""
    requests: list[Request]
    """What the manifest asks for and the grant lacks."""
    tools: list[str]
    version: NotRequired[str | None]
    warnings: list[str]


class EnabledPlugins(TypedDict):
    plugins: list[Enabled]


Happening: TypeAlias = (
    MessageHappening
    | QueuedHappening
    | RunStartedHappening
    | RunWaitingHappening
    | RunEndedHappening
    | ToolStartedHappening
    | ApprovalRequestedHappening
    | ApprovalDecidedHappening
    | QuestionHappening
    | SubAgentHappening
    | NoteHappening
    | SummaryHappening
    | HeardHappening
    | TitleHappening
    | ResetHappening
    | OtherHappening
)


class ImportedDevices(TypedDict):
    added: list[Device]
    known: list[Device]
    """Their keys were known, and they stay as they were."""


class IssuedToken(TokenSummary):
    token: str
    """Shown this once."""


class Manifest(TypedDict):
    """What a plugin says of itself in `plugin.toml`. It is a request, and grants nothing."""

    capabilities: NotRequired[Capabilities]
    config: NotRequired[dict[str, Setting]]
    description: NotRequired[str]
    discovers_tools: NotRequired[bool]
    """It lists its tools with its grant's hosts, files and storage, and not only its settings."""
    driver: NotRequired[DriverTraits | None]
    name: PluginName
    secrets: NotRequired[dict[str, SecretRequest]]
    """By the variable that it reads the placeholder from."""
    service: NotRequired[ServiceTraits | None]
    services: NotRequired[list[Service]]
    """Those that a provider usually speaks to. The first is a model's default."""
    version: str
    """A semantic version."""


class Messages(TypedDict):
    messages: list[ThreadMessage]
    """Oldest first."""
    next: int | None
    """Give it as `before` for the page of older ones."""


class PageAuditEntry(TypedDict):
    entries: list[AuditEntry]
    """Oldest first."""
    newer: int
    """Give it as `after` for what follows this page."""
    older: int | None
    """Give it as `before` for more. Absent once there is no more. A page that has it may be short."""


class PageCallRecord(TypedDict):
    entries: list[CallRecord]
    """Oldest first."""
    newer: int
    """Give it as `after` for what follows this page."""
    older: int | None
    """Give it as `before` for more. Absent once there is no more. A page that has it may be short."""


class PlannedWorkspace(TypedDict):
    agents: NotRequired[dict[str, Agent]]
    budgets: NotRequired[dict[str, Budget]]
    members: NotRequired[dict[str, Role]]
    models: NotRequired[dict[str, Model]]
    mount: NotRequired[Mount | None]
    plugins: NotRequired[dict[str, PlannedBinding]]
    policy: NotRequired[dict[str, Policy]]
    quota: NotRequired[Quota | None]
    secrets: NotRequired[dict[str, NewSecret]]
    """One with no value keeps the value that it has, if its terms stay the same."""
    triggers: NotRequired[dict[str, Trigger]]
    """One that is new or changed runs as whoever applies the plan."""


class PluginDetails(PluginSummary):
    contracts: list[str]
    """The interfaces that it exports."""
    imports: list[str]
    manifest: NotRequired[Manifest | None]
    tools: list[ToolSpec]
    """What it offers with no settings but its defaults."""
    versions: list[Version]
    """Newest first."""
    warnings: list[str]


ThreadEvent: TypeAlias = (
    MessageEvent
    | QueuedEvent
    | RunStartedEvent
    | RunWaitingEvent
    | RunEndedEvent
    | ToolStartedEvent
    | ApprovalRequestedEvent
    | ApprovalDecidedEvent
    | QuestionEvent
    | SubAgentEvent
    | NoteEvent
    | SummaryEvent
    | HeardEvent
    | TitleEvent
    | ResetEvent
    | OtherEvent
)


ThreadUpdate: TypeAlias = ThreadEvent | Delta | ThreadUpdate1 | Failure
"""The data of one server-sent event."""


class Transcript(TypedDict):
    """All that a thread holds, but for the bytes of its files."""

    events: list[ThreadEvent]
    thread: Thread


class Installed(PluginDetails):
    """The answer to an install, a promotion or a rollback."""

    changes: list[Difference]
    """From that version to the new one, under their default settings."""
    previous: NotRequired[Version | None]


class Plan(TypedDict):
    plugins: NotRequired[dict[str, PlannedPlugin]]
    users: NotRequired[dict[str, UserChange]]
    workspaces: NotRequired[dict[str, PlannedWorkspace]]
