DEFINE TABLE meta SCHEMALESS;
DEFINE TABLE plugin SCHEMALESS;
DEFINE TABLE workspace SCHEMALESS;
DEFINE TABLE binding SCHEMALESS;
DEFINE TABLE token SCHEMALESS;
DEFINE TABLE entry SCHEMALESS;
CREATE meta:format SET number = 1;

-- $probe, $one and $two are the digests of components, and $member is that of a token.
LET $version = |$digest, $replaced, $built_in| { RETURN {
    digest: $digest, version: NULL, size: 100, installed_at: "2026-12-25T10:00:00Z",
    replaced: $replaced, allow_missing_imports: false, built_in: $built_in,
} };
CREATE plugin:probe SET document = {
    name: "probe", current: $probe, versions: [$version($probe, NULL, false)],
};
CREATE plugin:app SET document = {
    name: "app", current: $two, versions: [$version($one, NULL, false), $version($two, $one, false)],
};
CREATE plugin:time SET document = {
    name: "time", current: $one, versions: [$version($one, NULL, true)],
};

CREATE workspace:default SET document = {
    id: "default.0a1b2c3d", name: "default", mount: NULL, created_at: "2026-12-25T10:00:00Z",
};
CREATE workspace:team SET document = {
    id: "team.4e5f6a7b", name: "team", mount: NULL, created_at: "2026-12-25T10:05:00Z",
};

LET $nothing = {
    hosts: [], files: NULL, folder: NULL, dotenv: false, git_write: false, config: {}, tools: [], only: [],
    timeout_ms: NULL, memory_bytes: NULL, write_bytes: NULL,
};
CREATE binding:`default.0a1b2c3d/probe` SET document = {
    workspace: "default.0a1b2c3d", name: "probe", plugin: "probe", pin: NULL,
    grant: {
        hosts: ["example.com", "*.example.org"], files: "write", folder: { subfolder: "notes" },
        dotenv: false, git_write: false, config: { wood: "oak" }, tools: ["time_*"], only: [],
        timeout_ms: 5000, memory_bytes: 67108864, write_bytes: 1048576,
    },
};
CREATE binding:`default.0a1b2c3d/app` SET document = {
    workspace: "default.0a1b2c3d", name: "app", plugin: "app", pin: NULL, grant: $nothing,
};
CREATE binding:`default.0a1b2c3d/time` SET document = {
    workspace: "default.0a1b2c3d", name: "time", plugin: "time", pin: NULL, grant: $nothing,
};
CREATE binding:`team.4e5f6a7b/older` SET document = {
    workspace: "team.4e5f6a7b", name: "older", plugin: "app", pin: $one, grant: $nothing,
};

CREATE type::record("token", string::replace($member, "sha256:", "")) SET document = {
    hash: $member, workspace: "team.4e5f6a7b", role: "member", name: "editor", created_at: "2026-12-25T10:06:00Z",
};

CREATE entry:["default.0a1b2c3d", "probe", "probe", "", "wood"] SET value = <bytes> "oak";
