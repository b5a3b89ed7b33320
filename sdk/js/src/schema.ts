// Generated from the host's OpenAPI document: `npm run generate -- DOCUMENT.json`.
// biome-ignore-all format: generated

export interface paths {
    "/.well-known/oauth-protected-resource": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Which OIDC issuer gives tokens for this host. */
        get: operations["resource_metadata"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/.well-known/oauth-protected-resource/v1/workspaces/{workspace}/mcp": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** The same for one MCP endpoint, whether or not its workspace exists. */
        get: operations["endpoint_metadata"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/healthz": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Whether the process answers. */
        get: operations["health"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/invite/{code}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** The page that an invitation's link opens. */
        get: operations["invitation_page"];
        put?: never;
        /** What that page's form sends. */
        post: operations["submit_invitation_page"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/metrics": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Counters, in Prometheus's text format. */
        get: operations["metrics"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/oauth/callback": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Where an OAuth server sends the browser back to. */
        get: operations["oauth_callback"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/openapi.json": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** This document. */
        get: operations["document"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/readyz": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Whether the plugins are loaded.
         * @description Until they are, this gives 503 and requests that need a plugin wait. It also gives 503 once the host is told to stop.
         */
        get: operations["readiness"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/shared/{code}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** The page that a link leads to. */
        get: operations["show_shared_thread"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/audit": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Read the whole audit log. */
        get: operations["host_audit"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/backups": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Take a backup of all that the host has stored.
         * @description It lacks the master key. A failure on the way cuts it short, which `tenon restore --verify` finds.
         */
        post: operations["take_backup"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/catalog": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Search a catalog of plugins. */
        get: operations["search_catalog"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/hooks/{workspace}/{name}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Fire a trigger with a request that is signed as standardwebhooks.com describes. */
        post: operations["receive_webhook"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/invitations/{code}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Set a password, with the code of an invitation or a reset. */
        post: operations["accept_invitation"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/login": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Sign in with a password. */
        post: operations["sign_in"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/logout": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** End the token that came from signing in. */
        post: operations["sign_out"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/master-key/rotate": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Make a new master key, and encrypt everything under it. */
        post: operations["rotate_key"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/me": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Who holds this token, and their roles. */
        get: operations["identity"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/nodes": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the nodes of the cluster. */
        get: operations["list_nodes"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/plan": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Get the host's set-up, without any secret's value. */
        get: operations["export_plan"];
        put?: never;
        /** Make the host match a plan: all of it, or none. */
        post: operations["apply_plan"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/plugins": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the installed plugins. */
        get: operations["list_plugins"];
        put?: never;
        /**
         * Install a plugin, or replace the one of that name.
         * @description Calls in progress finish on the old code. Grants stay as they are.
         */
        post: operations["install_plugin"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/plugins/{plugin}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Show a plugin's manifest, imports, tools and versions. */
        get: operations["inspect_plugin"];
        put?: never;
        post?: never;
        /** Disable a plugin everywhere, and delete its versions. */
        delete: operations["remove_plugin"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/plugins/{plugin}/component": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Download a plugin's current version. */
        get: operations["get_component"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/plugins/{plugin}/promote": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Give the canary all the calls. */
        post: operations["promote_plugin"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/plugins/{plugin}/rollback": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** End a canary, or go back to an earlier version. */
        post: operations["roll_back_plugin"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/session": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** How people can sign in, beside a password and a link. */
        get: operations["list_ways_in"];
        put?: never;
        /** Sign a browser in, on the host's own origin. */
        post: operations["begin_session"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/session/link": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Make a link that signs a browser in as you, once. */
        post: operations["make_sign_in_link"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/session/oidc": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Begin to sign in at the OIDC issuer, which returns to `/console/sign-in`. */
        post: operations["visit_issuer"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/users": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List users and groups, with their roles in the workspaces that you manage. */
        get: operations["list_people"];
        put?: never;
        /** Invite a person, or give one who has no password yet a new link. */
        post: operations["invite_user"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/users/{user}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        /** Remove a user, with their roles, tokens and personal secrets. */
        delete: operations["remove_user"];
        options?: never;
        head?: never;
        /** Disable or enable a user, or change whether they administer the host. */
        patch: operations["change_user"];
        trace?: never;
    };
    "/v1/users/{user}/reset-password": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** End a user's password and sign-ins. Their API tokens stay. */
        post: operations["reset_password"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the workspaces that the token may see. */
        get: operations["list_workspaces"];
        put?: never;
        /** Create a workspace. */
        post: operations["create_workspace"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        /** Delete a workspace with its grants, secrets, tokens, files, records and plugins' data. */
        delete: operations["delete_workspace"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/activity": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Count the same calls by time and by tool. */
        get: operations["sum_up_calls"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/agents": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the workspace's agents, but for the built-in `builder`. */
        get: operations["list_agents"];
        put?: never;
        /** Create an agent. */
        post: operations["create_agent"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/agents/{name}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Show an agent's active version. */
        get: operations["get_agent"];
        /** Save a new version of an agent, or create it. */
        put: operations["edit_agent"];
        post?: never;
        /** Delete an agent and its versions. Its threads stay. */
        delete: operations["delete_agent"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/agents/{name}/activate": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Choose the version that new runs use. */
        post: operations["activate_agent"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/agents/{name}/compare": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Compare two versions of an agent. */
        get: operations["compare_agent_versions"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/agents/{name}/rollback": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Go back to the version that was active before. */
        post: operations["roll_back_agent"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/agents/{name}/versions": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List an agent's versions, 50 at a time. */
        get: operations["list_agent_versions"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/approvals": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the open approvals: all for an admin, and for others their own. */
        get: operations["list_approvals"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/approvals/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Show an approval. */
        get: operations["get_approval"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/approvals/{id}/approve": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Let that call run once: an agent's at once, and any other when its caller repeats it within a day. */
        post: operations["approve_call"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/approvals/{id}/deny": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Refuse that call. An agent is told so, and any other caller is refused for a day. */
        post: operations["deny_call"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/audit": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Read the workspace's part of the audit log. */
        get: operations["workspace_audit"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/budgets": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the budgets, with what has been spent of each. */
        get: operations["list_budgets"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/budgets/{name}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        /** Set a budget. */
        put: operations["set_budget"];
        post?: never;
        /** Remove a budget. */
        delete: operations["remove_budget"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/calls": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Read the records of calls: all for an admin, and for others their own. */
        get: operations["list_calls"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/devices": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List devices: all for an admin, and for others their own. */
        get: operations["list_devices"];
        put?: never;
        /** Add devices by their keys: all of them, or none. */
        post: operations["add_devices"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/devices/{device}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Show a device, with the tools that it has declared. */
        get: operations["get_device"];
        put?: never;
        post?: never;
        /** Remove a device, with its threads, its files and its memory. */
        delete: operations["remove_device"];
        options?: never;
        head?: never;
        /**
         * Rename a device, block it, accept its tools, or give it other terms.
         * @description A block, and any change of its owner, its agent or its tools, ends its connection at once.
         */
        patch: operations["change_device"];
        trace?: never;
    };
    "/v1/workspaces/{workspace}/end-user-tokens": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Mint a short-lived token for one of your application's users.
         * @description It reaches the tools named and that person's own data, and ends with the token that mints it.
         */
        post: operations["mint_end_user_token"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/files": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the top of the workspace's folder. */
        get: operations["list_files"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/files/{path}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Download a file, or list a folder.
         * @description A file's reply has `Accept-Ranges`, and one range may be asked for.
         */
        get: operations["get_file"];
        /**
         * Upload a file.
         * @description Its folders are made. A file at that path is replaced only once the whole body has arrived.
         */
        put: operations["put_file"];
        post?: never;
        /** Delete a file or a folder. */
        delete: operations["delete_file"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/mcp": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Receive a session's notifications. */
        get: operations["mcp_stream"];
        put?: never;
        /** Send an MCP message. */
        post: operations["mcp_message"];
        /** End a session. */
        delete: operations["mcp_end"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/mcp/stdio": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Speak MCP, one message a line, on this connection.
         * @description The request must have `Connection: upgrade` and `Upgrade: mcp-stdio`.
         */
        get: operations["mcp_stdio"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/members/{member}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        /** Give a user or a group a role in the workspace. */
        put: operations["set_role"];
        post?: never;
        /** Take a role away. */
        delete: operations["remove_role"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/models": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the workspace's models. */
        get: operations["list_models"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/models/{name}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        /**
         * Add a model, or replace the one of that name.
         * @description This grants its provider the origin of the base URL, and the secret.
         */
        put: operations["set_model"];
        post?: never;
        /** Remove a model, and stop its requests. */
        delete: operations["remove_model"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/openai/audio/speech": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Turn a text into speech. */
        post: operations["speak"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/openai/audio/transcriptions": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Turn speech into text. */
        post: operations["transcribe"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/openai/chat/completions": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Ask a model, as with OpenAI's Chat Completions. */
        post: operations["complete_chat"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/openai/embeddings": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Turn texts into vectors. */
        post: operations["embed"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/openai/models": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the models that this token may ask. */
        get: operations["list_openai_models"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/openai/models/{model}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Show one of them. */
        get: operations["get_openai_model"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/openai/responses": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Ask a model, as with OpenAI's Responses. Nothing is stored. */
        post: operations["create_response"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/openapi.json": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Describe each of the workspace's tools and service methods as an operation, with its schemas. */
        get: operations["describe_workspace"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/pairings": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the devices that wait for someone to enter their code. */
        get: operations["list_pairings"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/pairings/{code}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Let in the device that shows a code. Someone who is no admin becomes its owner. */
        post: operations["pair_device"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/peers/webrtc": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the STUN and TURN servers that a WebRTC peer may use. */
        get: operations["list_ice_servers"];
        put?: never;
        /**
         * Speak the peer protocol on WebRTC.
         * @description The request needs no token. One that it has stands for the token of the peer's hello.
         */
        post: operations["answer_offer"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/peers/webrtc/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        /** End a WebRTC connection, by the `Location` that its answer had. */
        delete: operations["hang_up"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/peers/websocket": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Speak the peer protocol on a WebSocket.
         * @description The request needs no token, since a device or a page says who it is in its first frame.
         */
        get: operations["connect_peer"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/plugins": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the enabled plugins with their grants. */
        get: operations["list_enabled"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/plugins/{name}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Enable a plugin, or add to its grant. */
        post: operations["enable_plugin"];
        /** Disable a plugin. What it stored is kept, unless `delete_data` is set. */
        delete: operations["disable_plugin"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/policy": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the workspace's rules. A tool that none matches is allowed. */
        get: operations["list_rules"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/policy/{tools}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        /** Allow some tools, deny them, or have each call approved. */
        put: operations["set_rule"];
        post?: never;
        /** Remove a rule. */
        delete: operations["remove_rule"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/projects": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List your projects, and those that are shared with you. */
        get: operations["list_projects"];
        put?: never;
        /** Create a project. Its files are at the workspace's routes for files, with `?project=`. */
        post: operations["create_project"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/projects/{project}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Show a project. */
        get: operations["get_project"];
        put?: never;
        post?: never;
        /** Delete a project of yours, with its files and threads. */
        delete: operations["delete_project"];
        options?: never;
        head?: never;
        /** Rename a project of yours, or say whom it is shared with. */
        patch: operations["change_project"];
        trace?: never;
    };
    "/v1/workspaces/{workspace}/quota": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Show the workspace's quota, and measure what it uses. */
        get: operations["get_quota"];
        /** Replace the workspace's quota. Lowering it deletes nothing, and stops no call. */
        put: operations["set_quota"];
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/registrations": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the tokens by which devices can join, without their values. */
        get: operations["list_registrations"];
        put?: never;
        /** Make a token by which devices join. */
        post: operations["create_registration"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/registrations/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        /** Revoke a registration token. The devices that have joined by it stay. */
        delete: operations["revoke_registration"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/sandboxes": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the workspace's drivers, and your leases. An admin sees everyone's. */
        get: operations["list_sandboxes"];
        put?: never;
        /** Lease a sandbox. Where all are in use, this waits for up to a minute. */
        post: operations["lease_sandbox"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/sandboxes/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Show a lease. */
        get: operations["get_sandbox"];
        put?: never;
        post?: never;
        /** End a lease, and all that runs in its sandbox. Its folder stays. */
        delete: operations["release_sandbox"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/sandboxes/{id}/exec": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Run a script.
         * @description Any exit code is a success, and a script that is stopped is a failure. Closing the connection kills it.
         */
        post: operations["exec_in_sandbox"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/sandboxes/{id}/previews": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Make a link to a port of the sandbox, on an origin of its own. */
        post: operations["preview_sandbox"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/sandboxes/{id}/renew": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Keep a lease from expiring. Each script does so too. */
        post: operations["renew_sandbox"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/secrets": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the workspace's secrets, without their values. */
        get: operations["list_secrets"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/secrets/{secret}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        /**
         * Set a secret, or replace it.
         * @description New terms delete the personal values and authorisations that were given under the old.
         */
        put: operations["set_secret"];
        post?: never;
        /** Delete a secret, with everyone's values of it. */
        delete: operations["delete_secret"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/secrets/{secret}/connect": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Begin the OAuth authorisation of a secret. */
        post: operations["connect_secret"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/secrets/{secret}/mine": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        /** Set your own value of a personal secret. */
        put: operations["set_own_value"];
        post?: never;
        /** Delete your own value, or your authorisation, of a personal secret. */
        delete: operations["delete_own_value"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/secrets/{secret}/values/{holder}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        /** Delete someone's value of a personal secret, such as that of an end user who has left. */
        delete: operations["delete_value_of"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/services": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the workspace's services, with their methods. */
        get: operations["list_services"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/services/{service}/dead-letters": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the events and timers that a service has failed at too often. */
        get: operations["list_dead_letters"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/services/{service}/dead-letters/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        /** Delete a dead letter. */
        delete: operations["delete_dead_letter"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/services/{service}/dead-letters/{id}/retry": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Have a dead letter delivered afresh. */
        post: operations["retry_dead_letter"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/services/{service}/events": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Follow the events that a service publishes for you.
         * @description The first frame has only the `id` at which the stream begins. Each event has its `id`, and no
         *     `event` field. The stream ends only with an `error` event or with the host.
         */
        get: operations["follow_service"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/services/{service}/http/{path}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Download from a service.
         * @description Its manifest says who may, and can do without a token.
         */
        get: operations["get_from_service"];
        /** Upload to a service. */
        put: operations["put_to_service"];
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/services/{service}/methods/{method}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Call a service's method.
         * @description The body is the arguments. Closing the connection cancels the call.
         */
        post: operations["call_method"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/threads": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List threads. */
        get: operations["list_threads"];
        put?: never;
        /** Create a thread, and with `message` begin its first run. */
        post: operations["create_thread"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/threads/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Show a thread, with its last run. */
        get: operations["get_thread"];
        put?: never;
        post?: never;
        /** Delete a thread, with its links, its attachments and its sub-agents' threads. */
        delete: operations["delete_thread"];
        options?: never;
        head?: never;
        /** Give a thread another title. */
        patch: operations["rename_thread"];
        trace?: never;
    };
    "/v1/workspaces/{workspace}/threads/{id}/blobs/{blob}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Download an attachment, or the whole of a long result. */
        get: operations["get_blob"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/threads/{id}/cancel": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Stop the run that is under way: its model, its tools and its sub-agents. */
        post: operations["cancel_run"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/threads/{id}/events": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Follow a thread. Without `through`, the stream ends only with an `error` event or with the host.
         * @description Each stored event has its `id`, and its type as `event`. `delta` has neither id nor storage.
         */
        get: operations["follow_thread"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/threads/{id}/export": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Download a whole thread. */
        get: operations["export_thread"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/threads/{id}/links": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List a thread's read-only links. */
        get: operations["list_links"];
        put?: never;
        /** Make a link that shows what has been said so far to whoever has it. */
        post: operations["create_link"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/threads/{id}/links/{link}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        /** Revoke a link. */
        delete: operations["revoke_link"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/threads/{id}/messages": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List a thread's messages, also those that a summary has replaced for the model. */
        get: operations["list_messages"];
        put?: never;
        /** Send a message. The answer comes among the thread's events. */
        post: operations["send_message"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/threads/{id}/retry": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Go on from where a run failed or was cancelled. */
        post: operations["retry_run"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/tokens": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the workspace's tokens, without their values: all for an admin, and for others their own. */
        get: operations["list_tokens"];
        put?: never;
        /** Make a token for this workspace. */
        post: operations["create_token"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/tokens/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        /** Revoke a token, which also ends its open connections and running calls. */
        delete: operations["revoke_token"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/tools": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the workspace's tools. */
        get: operations["list_tools"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/tools/{tool}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Call a tool.
         * @description The body is the arguments. Closing the connection cancels the call.
         */
        post: operations["call_tool"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/triggers": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List triggers: all for an admin, and for others their own. */
        get: operations["list_triggers"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/triggers/{name}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Show a trigger. */
        get: operations["get_trigger"];
        /** Add a trigger, or replace the one of that name. It runs as you. */
        put: operations["set_trigger"];
        post?: never;
        /** Remove a trigger, with its history. */
        delete: operations["remove_trigger"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/triggers/{name}/history": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List a trigger's last 100 firings. */
        get: operations["list_firings"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/triggers/{name}/pause": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Keep a trigger from firing. */
        post: operations["pause_trigger"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/triggers/{name}/resume": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Let it fire again, from its next slot on. */
        post: operations["resume_trigger"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/triggers/{name}/run": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Fire a trigger now. */
        post: operations["run_trigger"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/usage": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Sum up what models were used for: all of it for an admin, and for others their own. */
        get: operations["get_usage"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
}
export type webhooks = Record<string, never>;
export interface components {
    schemas: {
        Accepted: {
            user: components["schemas"]["UserName"];
        };
        /** @enum {string} */
        Access: "read" | "write";
        Activation: {
            /** Format: int32 */
            version: number;
        };
        Activity: {
            /** @description False where there were too many records, and only the newest are counted. */
            complete: boolean;
            /** @description Oldest first, and also those with no call. */
            steps: components["schemas"]["ActivityStep"][];
            /** @description The 100 most called, in that order. */
            tools: components["schemas"]["ToolActivity"][];
        };
        ActivityStep: components["schemas"]["CallFigures"] & {
            /** @description Its start, which is a whole number of steps from 1970. */
            at: components["schemas"]["Timestamp"];
        };
        /** @description Whom a record names as having done something. */
        Actor: {
            /** @description The id of the token that they used. */
            token?: string | null;
            /** @description A person's name, `token:ID`, `end-user:SUBJECT`, `device:ID`, `plugin:NAME`, `administrator`, or `host` itself. */
            who: string;
        };
        /** @description One version of an agent. This is also its stored form. */
        Agent: {
            /** @description Offers it as the tool `agent-NAME`. Only an admin may set this. */
            as_tool?: boolean;
            /** @description For the workflow. */
            config?: {
                [key: string]: string;
            };
            description?: string;
            /** @description A tool that the model has to call first in each run. */
            first_tool?: string | null;
            instructions?: string;
            max_cost?: components["schemas"]["Money"] | null;
            /**
             * Format: int32
             * @description Replies of the model in one run, with those of its sub-agents. Absent, 50.
             */
            max_steps?: number | null;
            model: components["schemas"]["ModelName"];
            /** @description Whether the model is asked for a title, after a thread's first run. */
            titles?: boolean;
            /**
             * @description Glob patterns. A run gets those of them that its caller may use. Absent, `*`, which leaves
             *     out other agents.
             */
            tools?: string[];
            voice?: components["schemas"]["Voice"] | null;
            workflow?: components["schemas"]["PluginName"] | null;
        };
        AgentName: string;
        AgentSummary: {
            /** @description The tools that it would have in a run of yours. */
            available_tools: string[];
            /** @description Beside admins, only they may edit it. */
            created_by: string;
            definition: components["schemas"]["Agent"];
            /** Format: int32 */
            latest: number;
            name: components["schemas"]["AgentName"];
            /**
             * Format: int32
             * @description The one that new runs use. 0 for the built-in agent.
             */
            version: number;
            warnings: string[];
        };
        /** @description This is also its stored form. */
        AgentVersion: {
            created_at: components["schemas"]["Timestamp"];
            created_by: string;
            definition: components["schemas"]["Agent"];
            /** Format: int32 */
            version: number;
        };
        AgentVersions: {
            versions: components["schemas"]["AgentVersion"][];
        };
        Agents: {
            agents: components["schemas"]["AgentSummary"][];
        };
        Applied: {
            /** @description What was done, or in a dry run would be. */
            changes: components["schemas"]["Event"][];
            /** @description What pruning would do besides. */
            unlisted: components["schemas"]["Event"][];
            warnings: string[];
        };
        /** @description One call that needs a person's consent. */
        Approval: {
            arguments: unknown;
            asked_at: components["schemas"]["Timestamp"];
            decided_by?: string | null;
            /** @description Of the plugin. Another version needs another approval. */
            digest: components["schemas"]["Digest"];
            expires_at: components["schemas"]["Timestamp"];
            id: string;
            status: components["schemas"]["ApprovalStatus"];
            /** @description The thread whose run waits for it, and goes on as soon as it is decided. */
            thread?: string | null;
            tool: string;
            who: string;
        };
        /** @enum {string} */
        ApprovalStatus: "pending" | "approved" | "denied";
        Approvals: {
            approvals: components["schemas"]["Approval"][];
        };
        AskedHost: string;
        Attachment: {
            /** @description Base64. */
            data: string;
            /** @description Absent, it follows from the name. */
            mime_type?: string | null;
            name: string;
        };
        AuditEntry: components["schemas"]["Actor"] & components["schemas"]["Event"] & {
            at: components["schemas"]["Timestamp"];
            /**
             * Format: int64
             * @description Grows with each entry.
             */
            id: number;
        };
        /** @enum {string} */
        Author: "user" | "assistant" | "tool";
        /** @description A bound on what models may cost. With none of `person`, `token` and `model`, in the whole workspace. */
        Budget: {
            limit: components["schemas"]["Money"];
            model?: components["schemas"]["ModelName"] | null;
            period: components["schemas"]["Period"];
            /** @description As records name them. `*` gives each one a budget of this size. */
            person?: string | null;
            /** @description A token's id, or `*` for each. */
            token?: string | null;
            /** @description Calls go on past the limit. */
            warn?: boolean;
        };
        Budgets: {
            budgets: components["schemas"]["Spent"][];
        };
        /** @description What repeated calls tend to have in common. This is also a stored format. */
        CallFacts: components["schemas"]["Actor"] & {
            /**
             * @description What its grant, or policy, kept it from.
             * @default []
             */
            denials: string[];
            /** @default null */
            digest: components["schemas"]["Digest"] | null;
            /** @default null */
            error: string | null;
            /**
             * @description Those that it sent a request to, as `host:port`.
             * @default []
             */
            hosts: string[];
            /**
             * @description The end of what it printed.
             * @default []
             */
            logs: components["schemas"]["LogLine"][];
            /**
             * @description `ok`, `cancelled`, the reason of a `tool_failed`, or the code of a refusal.
             * @default
             */
            outcome: string;
            /**
             * Format: int64
             * @description In bytes.
             * @default 0
             */
            peak_memory: number;
            /**
             * @description What would lift those denials, but for any that only a host administrator could.
             * @default []
             */
            remedies: components["schemas"]["Remedy"][];
            /** @default  */
            tool: string;
            /**
             * @description The tool that made this call, if a plugin did.
             * @default null
             */
            via: string | null;
        };
        /** @description The times are within 2%, and 0 where there was no call. */
        CallFigures: {
            /** Format: int64 */
            calls: number;
            /**
             * Format: int64
             * @description Those whose outcome is none of `ok`, `cancelled` and `approval_required`.
             */
            failed: number;
            /** Format: int64 */
            median_us: number;
            /** Format: int64 */
            p95_us: number;
        };
        CallRecord: components["schemas"]["CallFacts"] & {
            /** @description When it ended. */
            at: components["schemas"]["Timestamp"];
            /** Format: int64 */
            duration_us: number;
            /**
             * Format: int64
             * @description Grows with each call that ends.
             */
            id: number;
        };
        CallResult: {
            /** @description Text, images and files that the tool gave beside its result. */
            content?: components["schemas"]["Part"][];
            logs?: components["schemas"]["LogLine"][] | null;
            result: unknown;
        };
        /** @enum {string} */
        CallStatus: "ok" | "failed" | "denied" | "unknown" | "not_run";
        /** @enum {string} */
        Callers: "agent" | "member" | "device" | "admin";
        Calls: {
            /** Format: int64 */
            ended: number;
            /** Format: int64 */
            failed: number;
        };
        /** @description A version that takes a share of the calls. */
        Canary: {
            calls: components["schemas"]["Calls"];
            /** @description Those that went to the current version meanwhile. */
            other_calls: components["schemas"]["Calls"];
            share: components["schemas"]["CanaryShare"];
            version: components["schemas"]["Version"];
        };
        CanaryShare: string;
        Capabilities: {
            events?: components["schemas"]["NamesRequest"] | null;
            files?: components["schemas"]["FilesRequest"] | null;
            models?: components["schemas"]["NamesRequest"] | null;
            network?: components["schemas"]["NetworkRequest"] | null;
            process?: components["schemas"]["ProcessRequest"] | null;
            sandboxes?: components["schemas"]["NamesRequest"] | null;
            tools?: components["schemas"]["NamesRequest"] | null;
        };
        /** @description A plugin's newest version. */
        CatalogEntry: {
            description: string;
            digest: components["schemas"]["Digest"];
            name: components["schemas"]["PluginName"];
            /** @description From the index's folder. */
            path: string;
            signer: components["schemas"]["Signer"];
            /** Format: int64 */
            size: number;
            version: string;
        };
        /** @description What a catalog has of the plugins that match a search. */
        CatalogPage: {
            plugins: components["schemas"]["CatalogEntry"][];
            /** @description That of its index. */
            url: string;
        };
        /** @enum {string} */
        Code: "invalid_arguments" | "invalid_component" | "unauthorized" | "forbidden" | "approval_required" | "not_found" | "method_not_allowed" | "conflict" | "too_large" | "range_not_satisfiable" | "tool_failed" | "too_many_calls" | "unavailable" | "internal";
        /** @description A field is named by its keys from the document's root, with `.` between them. */
        Collection: {
            /**
             * @description The fields by which a search can be narrowed.
             * @default []
             */
            filters?: string[];
            /**
             * @description The fields of each, by its name.
             * @default {}
             */
            indexes?: {
                [key: string]: string[];
            };
            /**
             * @description Whose word endings that search passes over.
             * @default english
             */
            language?: components["schemas"]["Language"];
            /**
             * @description The fields that a search for words looks in.
             * @default []
             */
            text?: string[];
            /**
             * @description Indexes in which no two documents are equal. One that lacks a field is left out.
             * @default {}
             */
            unique?: {
                [key: string]: string[];
            };
        };
        CommandTemplate: string;
        Comparison: {
            changes: components["schemas"]["FieldChange"][];
            /** Format: int32 */
            from: number;
            /** Format: int32 */
            to: number;
        };
        /**
         * @description A password or a key. It has no `Display`, and its `Debug` shows nothing, so that it reaches a
         *     log or a message only through [`reveal`](Self::reveal).
         */
        Concealed: string;
        /** @description What a browser signs in with. */
        Credentials: {
            password: components["schemas"]["Login"];
        } | {
            /** @description What follows `#link=` in a one-time link. */
            link: components["schemas"]["Concealed"];
        } | {
            oidc: components["schemas"]["IssuerAnswer"];
        };
        /** @description An event or a timer on its way to a service. This is also its stored form. */
        DeadLetter: {
            /** @description When it happened, or what it was set to. */
            at: components["schemas"]["Timestamp"];
            /**
             * Format: int32
             * @description Those that have failed.
             */
            attempts: number;
            data: unknown;
            /** @description Of the last. */
            error?: string | null;
            id: string;
            kind: components["schemas"]["DeliveryKind"];
            name: string;
        };
        DeadLetters: {
            letters: components["schemas"]["DeadLetter"][];
            /** @description The `after` of the next page. */
            next?: string | null;
        };
        /** @description For what a request leaves out. */
        Defaults: {
            /** Format: int32 */
            max_output_tokens?: number | null;
            reasoning_effort?: string | null;
            /** Format: double */
            temperature?: number | null;
            /** Format: double */
            top_p?: number | null;
            voice?: string | null;
        };
        /** @enum {string} */
        Delivery: "started" | "queued" | "steering" | "answered";
        /** @enum {string} */
        DeliveryKind: "event" | "timer";
        /** @description A piece of a reply that is still arriving. It is not stored, and has no id. */
        Delta: {
            /** @default  */
            reasoning?: string;
            /** @default  */
            text?: string;
        };
        Device: components["schemas"]["DeviceTerms"] & {
            blocked_by: string | null;
            connection: components["schemas"]["DeviceConnection"] | null;
            created_at: components["schemas"]["Timestamp"];
            id: string;
            key: components["schemas"]["DeviceKey"];
            last_seen: components["schemas"]["Timestamp"] | null;
            name: components["schemas"]["DeviceName"];
        };
        /** @description What is absent stays as it is, and null takes an owner or an agent away. */
        DeviceChange: {
            /** @default null */
            accept?: components["schemas"]["Digest"] | null;
            /** @default null */
            agent?: components["schemas"]["AgentName"] | null;
            /** @default null */
            blocked?: boolean | null;
            /** @default null */
            name?: components["schemas"]["DeviceName"] | null;
            /**
             * @description Taking a device from its owner deletes its threads and its memory.
             * @default null
             */
            owner?: string | null;
            /** @default null */
            tools?: string[] | null;
        };
        DeviceConnection: {
            /** @description Of those tools. Until it is accepted, its owner does not get them. */
            digest: components["schemas"]["Digest"];
            is_accepted: boolean;
            since: components["schemas"]["Timestamp"];
            /** @description Those that it has declared. */
            tools: components["schemas"]["PeerTool"][];
        };
        DeviceKey: string;
        DeviceName: string;
        /** @description What a device may do, and for whom. This is also its stored form. */
        DeviceTerms: {
            /** @default null */
            agent?: components["schemas"]["AgentName"] | null;
            /**
             * @description As `tenon whoami` names them. They may manage it, and their runs get its tools.
             * @default null
             */
            owner?: string | null;
            /**
             * @description Glob patterns of the tools that it may call by itself.
             * @default []
             */
            tools?: string[];
        };
        Devices: {
            devices: components["schemas"]["Device"][];
            next: components["schemas"]["DeviceName"] | null;
        };
        Difference: {
            after: unknown;
            before: unknown;
            name: string;
            shift: components["schemas"]["Shift"];
            /**
             * @description `tool`, `argument`, `input schema`, `result schema`, `description`, `hints`, `request`,
             *     `setting`, `secret`, `signer`, `data version` or `callers`.
             */
            subject: string;
        };
        Digest: string;
        DriverTraits: {
            /** @description What a tool asks for, and so the language of its scripts: `js`, `python`, `linux`, `android`. */
            kind: string;
            place: components["schemas"]["Place"];
        };
        /** @description Enables a plugin, or changes how it is enabled. */
        Enable: {
            /**
             * @description Added to the grant that it has.
             * @default {
             *       "hosts": [],
             *       "files": null,
             *       "folder": null,
             *       "dotenv": false,
             *       "git_write": false,
             *       "config": {},
             *       "secrets": {},
             *       "tools": [],
             *       "models": [],
             *       "only": [],
             *       "timeout_ms": null,
             *       "memory_bytes": null,
             *       "write_bytes": null
             *     }
             */
            grant?: components["schemas"]["Grant"];
            /**
             * @description Also grants all that the manifest asks for.
             * @default false
             */
            grant_requests?: boolean;
            /**
             * @description Holds the workspace at a version: `current`, a version number, or the start of a digest.
             * @default null
             */
            pin?: string | null;
            /** @default null */
            plugin?: components["schemas"]["PluginName"] | null;
            /**
             * @description Starts from an empty grant and no pin.
             * @default false
             */
            reset?: boolean;
            /** @default false */
            unpin?: boolean;
        };
        /** @description A plugin as one workspace enables it. */
        Enabled: {
            digest?: components["schemas"]["Digest"] | null;
            grant: components["schemas"]["Grant"];
            is_service?: boolean;
            name: components["schemas"]["PluginName"];
            pinned: boolean;
            plugin: components["schemas"]["PluginName"];
            /** @description Why it offers no tools. */
            problem?: string | null;
            /** @description What the manifest asks for and the grant lacks. */
            requests: components["schemas"]["Request"][];
            tools: string[];
            version?: string | null;
            warnings: string[];
        };
        EnabledPlugins: {
            plugins: components["schemas"]["Enabled"][];
        };
        /** @description A failure as its user sees it: the cause, and the next step if there is one. */
        Error: {
            /** @description The id of the approval that the call waits for. Present with the code `approval_required`. */
            approval?: string | null;
            code: components["schemas"]["Code"];
            hint?: string | null;
            message: string;
            /** @description The keys that lead to the part of a plan that is at fault. */
            path?: string[] | null;
            reason?: components["schemas"]["Reason"] | null;
            /**
             * Format: int32
             * @description Seconds until a rate limit lets the request through.
             */
            retry_after?: number | null;
            /** @description The `err` value of a function that returns a WIT `result`. */
            value?: unknown;
        };
        /** @description One thing that a change did, or would do. This is also a stored format. */
        Event: {
            /** @description Such as `plugin.install` or `secret.set`. */
            action: string;
            /** @description In words. Absent for something removed. */
            after?: string | null;
            /** @description In words. Absent for something new. */
            before?: string | null;
            target: string;
            workspace?: components["schemas"]["WorkspaceName"] | null;
        };
        Exec: {
            /** @default [] */
            arguments?: string[];
            /** @default {} */
            environment?: {
                [key: string]: string;
            };
            /**
             * Format: int64
             * @default null
             */
            fence?: number | null;
            /**
             * @description Where it starts, relative to the sandbox's folder.
             * @default null
             */
            folder?: string | null;
            /** @default  */
            input?: string;
            /**
             * @description In the language of the sandbox's kind: JavaScript, Python, or that of `sh`.
             * @default
             */
            script?: string;
            /**
             * @description Answers with server-sent events: `stdout` and `stderr` with `data` in base64, and then `exit`
             *     with `exit_code`, or `error`.
             * @default false
             */
            stream?: boolean;
            /**
             * Format: int64
             * @description Absent, 10 minutes.
             * @default null
             */
            timeout_ms?: number | null;
        };
        ExecResult: {
            /** Format: int32 */
            exit_code: number;
            stderr: string;
            stdout: string;
            /** @description Whether either was longer than 1 MiB, and is cut off there. */
            truncated: boolean;
        };
        /** @description A token that ends by itself. */
        ExpiringToken: {
            expires_at: components["schemas"]["Timestamp"];
            token: string;
        };
        Failure: {
            error: components["schemas"]["Error"];
            /** @description What the guest printed, in answer to a call that asked for it. */
            logs?: components["schemas"]["LogLine"][] | null;
        };
        /** @description Null stands for a field that is at its default. */
        FieldChange: {
            after: unknown;
            before: unknown;
            field: string;
        };
        FileEntry: {
            kind: components["schemas"]["FileKind"];
            modified_at?: string | null;
            name: string;
            /**
             * Format: int64
             * @description In bytes. 0 for a folder.
             */
            size: number;
        };
        /** @enum {string} */
        FileKind: "file" | "folder" | "other";
        FilesRequest: {
            access: components["schemas"]["Access"];
            reason: string;
        };
        /** @description This is also its stored form. */
        Firing: {
            /** @description `schedule`, `webhook`, `manual`, or an event's name. */
            cause: string;
            /** @description The start of the tool's result, or what went wrong. */
            detail?: string | null;
            /** @description Its slot, or when it was asked for. */
            due_at: components["schemas"]["Timestamp"];
            id: string;
            status: components["schemas"]["FiringStatus"];
            /** @description The one that it started. */
            thread?: string | null;
        };
        /** @enum {string} */
        FiringStatus: "pending" | "running" | "done" | "failed" | "skipped" | "unknown";
        Firings: {
            firings: components["schemas"]["Firing"][];
        };
        Folder: {
            /** @description A folder within the workspace's own. */
            subfolder: string;
        } | {
            /** @description A folder of the host's machine, by its absolute path. */
            mount: string;
        };
        /** @description All that a plugin may touch in one workspace. The default allows nothing. */
        Grant: {
            /**
             * @description What it may run on the host's machine, by the names that it knows them by.
             * @default {}
             */
            commands?: {
                [key: string]: components["schemas"]["CommandTemplate"];
            };
            /** @default {} */
            config?: {
                [key: string]: string;
            };
            /**
             * @description Shows `.env*` in a mounted folder.
             * @default false
             */
            dotenv?: boolean;
            /**
             * @description Glob patterns of the events that a service hears beside its own, as `SERVICE:TOPIC`.
             * @default []
             */
            events?: string[];
            /** @default null */
            files?: components["schemas"]["Access"] | null;
            /** @default null */
            folder?: components["schemas"]["Folder"] | null;
            /**
             * @description Allows changes to `.git` in a mounted folder.
             * @default false
             */
            git_write?: boolean;
            /** @default [] */
            hosts?: components["schemas"]["HostPattern"][];
            /**
             * Format: int64
             * @default null
             */
            memory_bytes?: number | null;
            /**
             * @description Glob patterns of the models that it may ask.
             * @default []
             */
            models?: string[];
            /**
             * @description Glob patterns of the plugin's own tools that the workspace offers. Empty, all of them.
             * @default []
             */
            only?: string[];
            /**
             * @description The kinds of sandbox or the drivers that it may use, in the order in which they are tried.
             * @default []
             */
            sandboxes?: string[];
            /**
             * @description The secrets that it may use, by the variable that holds each one's placeholder.
             * @default {}
             */
            secrets?: {
                [key: string]: components["schemas"]["SecretName"];
            };
            /**
             * Format: int64
             * @default null
             */
            timeout_ms?: number | null;
            /**
             * @description Glob patterns of the other tools that the plugin may call.
             * @default []
             */
            tools?: string[];
            /**
             * Format: int64
             * @description What one call may write to files and key-value storage.
             * @default null
             */
            write_bytes?: number | null;
        };
        GroupSummary: {
            /** @description As the OIDC issuer gives it. */
            name: string;
            roles: {
                [key: string]: components["schemas"]["Role"];
            };
        };
        Happening: {
            message: components["schemas"]["ThreadMessage"];
            /** @enum {string} */
            type: "message";
        } | {
            message: components["schemas"]["ThreadMessage"];
            mode: components["schemas"]["SendMode"];
            /** @enum {string} */
            type: "queued";
        } | {
            run: components["schemas"]["Run"];
            /** @enum {string} */
            type: "run_started";
        } | {
            run: components["schemas"]["Run"];
            /** @enum {string} */
            type: "run_waiting";
        } | {
            run: components["schemas"]["Run"];
            /** @enum {string} */
            type: "run_ended";
        } | {
            call_id: string;
            name: string;
            /** @enum {string} */
            type: "tool_started";
        } | {
            approval: components["schemas"]["Approval"];
            call_id: string;
            /** @enum {string} */
            type: "approval_requested";
        } | {
            approval_id: string;
            approved: boolean;
            /** @description Absent where nobody decided in time. */
            by?: string | null;
            call_id: string;
            /** @enum {string} */
            type: "approval_decided";
        } | {
            call_id: string;
            choices: string[];
            text: string;
            /** @enum {string} */
            type: "question";
        } | {
            call_id: string;
            task: string;
            thread: string;
            /** @enum {string} */
            type: "sub_agent";
        } | {
            data: unknown;
            kind: string;
            /** @enum {string} */
            type: "note";
        } | {
            text: string;
            /** Format: int64 */
            through: number;
            /** @enum {string} */
            type: "summary";
        } | {
            /** Format: int64 */
            message: number;
            text: string;
            /** @enum {string} */
            type: "heard";
        } | {
            title: string;
            /** @enum {string} */
            type: "title";
        } | {
            /** @enum {string} */
            type: "reset";
        } | {
            /** @enum {string} */
            type: "other";
        };
        Health: {
            status: string;
            version: string;
        };
        HostPattern: string;
        /** @description A STUN or TURN server for peers, as `RTCPeerConnection` takes it. */
        IceServer: {
            credential?: string | null;
            urls: string;
            username?: string | null;
        };
        IceServers: {
            ice_servers: components["schemas"]["IceServer"][];
        };
        /** @description Who a request comes from, and what they are where. */
        Identity: components["schemas"]["Actor"] & {
            host_admin: boolean;
            roles: {
                [key: string]: components["schemas"]["Role"];
            };
        };
        ImportedDevices: {
            added: components["schemas"]["Device"][];
            /** @description Their keys were known, and they stay as they were. */
            known: components["schemas"]["Device"][];
        };
        /** @description The answer to an install, a promotion or a rollback. */
        Installed: components["schemas"]["PluginDetails"] & {
            /** @description From that version to the new one, under their default settings. */
            changes: components["schemas"]["Difference"][];
            previous?: components["schemas"]["Version"] | null;
        };
        IssuedToken: components["schemas"]["TokenSummary"] & {
            /** @description Shown this once. */
            token: string;
        };
        IssuerAnswer: {
            /** @description As the issuer sent it back. */
            code: components["schemas"]["Concealed"];
            /** @description That of the visit. */
            verifier: components["schemas"]["Concealed"];
        };
        /** @description A sign-in at the OIDC issuer that has been begun. The host keeps nothing of it. */
        IssuerVisit: {
            /** @description Go on only if the issuer sends this back. */
            state: string;
            /** @description Where to send the browser. */
            url: string;
            verifier: string;
        };
        /** @enum {string} */
        Language: "none" | "arabic" | "danish" | "dutch" | "english" | "finnish" | "french" | "german" | "greek" | "hungarian" | "italian" | "norwegian" | "portuguese" | "romanian" | "russian" | "spanish" | "swedish" | "tamil" | "turkish";
        Lease: {
            asleep: boolean;
            created_at: components["schemas"]["Timestamp"];
            driver: components["schemas"]["PluginName"];
            expires_at: components["schemas"]["Timestamp"];
            /**
             * Format: int64
             * @description A request that gives another is refused.
             */
            fence: number;
            id: string;
            /** @description Those that are running. */
            jobs: number;
            kind: string;
            name?: string | null;
            /** @description Absent for a plugin's own sandbox. */
            owner?: string | null;
            plugin?: components["schemas"]["PluginName"] | null;
            project?: string | null;
            /**
             * Format: int32
             * @description How often its sandbox has failed and been replaced.
             */
            restarts: number;
            thread?: string | null;
        };
        /** @description A link for one person to open, once. */
        Link: {
            expires_at: components["schemas"]["Timestamp"];
            link: string;
        };
        Listing: {
            entries: components["schemas"]["FileEntry"][];
        };
        /** @enum {string} */
        LogLevel: "stdout" | "stderr" | "trace" | "debug" | "info" | "warn" | "error" | "critical" | "backtrace";
        /** @description One line that a guest printed or logged during a call. */
        LogLine: {
            level: components["schemas"]["LogLevel"];
            message: string;
        };
        Login: {
            password: components["schemas"]["Concealed"];
            user: string;
        };
        /** @description What a plugin says of itself in `plugin.toml`. It is a request, and grants nothing. */
        Manifest: {
            capabilities?: components["schemas"]["Capabilities"];
            config?: {
                [key: string]: components["schemas"]["Setting"];
            };
            description?: string;
            /** @description It lists its tools with its grant's hosts, files and storage, and not only its settings. */
            discovers_tools?: boolean;
            driver?: components["schemas"]["DriverTraits"] | null;
            name: components["schemas"]["PluginName"];
            /** @description By the variable that it reads the placeholder from. */
            secrets?: {
                [key: string]: components["schemas"]["SecretRequest"];
            };
            service?: components["schemas"]["ServiceTraits"] | null;
            /** @description Those that a provider usually speaks to. The first is a model's default. */
            services?: components["schemas"]["Service"][];
            /** @description A semantic version. */
            version: string;
        };
        McpError: {
            /** Format: int32 */
            code: number;
            message: string;
        };
        /** @description A JSON-RPC error. */
        McpFailure: {
            error: components["schemas"]["McpError"];
            jsonrpc: string;
        };
        Messages: {
            /** @description Oldest first. */
            messages: components["schemas"]["ThreadMessage"][];
            /**
             * Format: int64
             * @description Give it as `before` for the page of older ones.
             */
            next: number | null;
        };
        /** @description What a workspace means by a model's name. */
        Model: {
            /** @description The private addresses that the base URL's name resolves to. */
            allow_hosts?: components["schemas"]["HostPattern"][];
            /** @description Absent, the host fills in the provider's usual one. */
            base_url?: string | null;
            /**
             * Format: int32
             * @description Tokens of input and output together.
             */
            context?: number | null;
            defaults?: components["schemas"]["Defaults"];
            /** @description Tried in order. Their own fallbacks are not. */
            fallbacks?: components["schemas"]["ModelName"][];
            /** @description The vendor's id. */
            model: string;
            /** @description For the provider. */
            options?: {
                [key: string]: string;
            };
            prices?: components["schemas"]["Prices"] | null;
            provider: components["schemas"]["PluginName"];
            /** Format: int32 */
            retries?: number | null;
            secret?: components["schemas"]["SecretName"] | null;
            /**
             * Format: int64
             * @description For one attempt.
             */
            timeout_ms?: number | null;
        };
        ModelName: string;
        ModelSummary: {
            /** @description Of `chat`, `embed`, `transcribe` and `speak`, those that its provider exports. */
            abilities: string[];
            name: components["schemas"]["ModelName"];
            /** @description Why it takes no requests now. */
            problem?: string | null;
            settings: components["schemas"]["Model"];
        };
        Models: {
            models: components["schemas"]["ModelSummary"][];
        };
        /**
         * Format: double
         * @description In whatever currency the prices are. It counts billionths, so that sums do not drift.
         */
        Money: number;
        /** @description A folder of the host's machine that stands in for a workspace's own. */
        Mount: {
            /** @description The most that any grant in the workspace may allow. */
            access: components["schemas"]["Access"];
            path: string;
        };
        NamesRequest: {
            names: string[];
            reason: string;
        };
        NetworkRequest: {
            hosts: components["schemas"]["AskedHost"][];
            reason: string;
        };
        NewAgent: {
            /** @description Offers it as the tool `agent-NAME`. Only an admin may set this. */
            as_tool?: boolean;
            /** @description For the workflow. */
            config?: {
                [key: string]: string;
            };
            description?: string;
            /** @description A tool that the model has to call first in each run. */
            first_tool?: string | null;
            instructions?: string;
            max_cost?: components["schemas"]["Money"] | null;
            /**
             * Format: int32
             * @description Replies of the model in one run, with those of its sub-agents. Absent, 50.
             */
            max_steps?: number | null;
            model: components["schemas"]["ModelName"];
            name: components["schemas"]["AgentName"];
            /** @description Whether the model is asked for a title, after a thread's first run. */
            titles?: boolean;
            /**
             * @description Glob patterns. A run gets those of them that its caller may use. Absent, `*`, which leaves
             *     out other agents.
             */
            tools?: string[];
            voice?: components["schemas"]["Voice"] | null;
            workflow?: components["schemas"]["PluginName"] | null;
        };
        NewDevice: components["schemas"]["DeviceTerms"] & {
            key: components["schemas"]["DeviceKey"];
            name?: components["schemas"]["DeviceName"] | null;
        };
        NewDevices: {
            /** @description Up to 5,000. */
            devices: components["schemas"]["NewDevice"][];
        };
        NewEndUserToken: {
            /**
             * Format: int64
             * @description In seconds: 900 if absent, and a day at most.
             */
            expires_in?: number | null;
            /** @description The application's own id for the person. */
            subject: string;
            /** @description Glob patterns of the tools that it reaches. */
            tools: string[];
        };
        NewLease: {
            /**
             * @description Kinds, or enabled drivers, in the order to try them. Empty, `linux`.
             * @default []
             */
            drivers?: string[];
            /**
             * Format: int64
             * @description Seconds from its last use. Absent, the driver's `expiry`.
             * @default null
             */
            expires_in?: number | null;
            /**
             * @description Leasing a name again takes it over, with a higher `fence`. Absent, it is the sandbox that
             *     your tool calls use.
             * @default null
             */
            name?: string | null;
            /**
             * @description A project's id or name, for its folder in place of the workspace's.
             * @default null
             */
            project?: string | null;
        };
        NewMessage: {
            /** @default [] */
            attachments?: components["schemas"]["Attachment"][];
            /** @default null */
            mode?: components["schemas"]["SendMode"] | null;
            /** @default  */
            text?: string;
        };
        NewPassword: {
            again?: components["schemas"]["Concealed"] | null;
            password: components["schemas"]["Concealed"];
        };
        NewPreview: {
            /**
             * Format: int64
             * @description Seconds. Absent, an hour.
             * @default null
             */
            expires_in?: number | null;
            /**
             * Format: int64
             * @default null
             */
            fence?: number | null;
            /**
             * Format: int32
             * @default 0
             */
            port?: number;
        };
        NewRegistration: components["schemas"]["DeviceTerms"] & {
            /**
             * Format: int64
             * @description In seconds. Absent, a week.
             * @default null
             */
            expires_in?: number | null;
            /**
             * Format: int32
             * @description How many devices may join by it. Absent, one.
             * @default null
             */
            uses?: number | null;
        };
        NewRole: {
            role: components["schemas"]["Role"];
        };
        NewRule: {
            policy: components["schemas"]["Policy"];
        };
        NewSecret: {
            terms: components["schemas"]["SecretTerms"];
            value?: components["schemas"]["Concealed"] | null;
        };
        NewThread: {
            agent: components["schemas"]["AgentName"];
            message?: components["schemas"]["NewMessage"] | null;
            model?: components["schemas"]["ModelName"] | null;
            /** @description Its id, or its name. Absent, the caller's personal one. */
            project?: string | null;
            /** @description Absent, one is generated. */
            title?: string | null;
        };
        NewToken: {
            /**
             * Format: int64
             * @description In seconds. Absent, it lasts until it is revoked.
             */
            expires_in?: number | null;
            /** @description A note on who holds it. */
            name?: string | null;
            role: components["schemas"]["Role"];
            /** @description Makes a key that signs requests, and is never sent itself. */
            signing?: boolean;
            /** @description Glob patterns. With any, the token reaches these tools and nothing else. */
            tools?: string[];
            user?: components["schemas"]["UserName"] | null;
        };
        NewUser: {
            host_admin?: boolean;
            name: components["schemas"]["UserName"];
            roles?: {
                [key: string]: components["schemas"]["Role"];
            };
        };
        NewWorkspace: {
            mount?: components["schemas"]["Mount"] | null;
            name: components["schemas"]["WorkspaceName"];
            /** @description Plugins to enable from the start, with their grants. */
            plugins?: {
                [key: string]: components["schemas"]["Grant"];
            };
        };
        /** @description One process of a cluster. */
        Node: {
            /** @description New at each start. */
            id: string;
            /** @description The machine's name. */
            machine: string;
            started_at: components["schemas"]["Timestamp"];
            state: components["schemas"]["NodeState"];
            /** @description Where it listens, as its own machine sees that. */
            url?: string | null;
            version: string;
        };
        /** @enum {string} */
        NodeState: "starting" | "serving" | "draining";
        Nodes: {
            /** @description Empty for a host that is no cluster. */
            nodes: components["schemas"]["Node"][];
            /** @description The id of the node that has answered. */
            own?: string | null;
        };
        OAuth: {
            /** @description With it the grant is an authorisation code, and without it client credentials. */
            authorize_url?: string | null;
            client_id: string;
            scopes?: string[];
            token_url: string;
        };
        OpenAiError: {
            /** @description OpenAI's own where it has one, and otherwise the host's. */
            code: string;
            message: string;
            param?: string | null;
            type?: string | null;
            /**
             * Format: int32
             * @description What the provider answered.
             */
            upstream_status?: number | null;
        };
        /** @description An error as OpenAI's clients read it. */
        OpenAiFailure: {
            error: components["schemas"]["OpenAiError"];
        };
        /** @description The host only keeps this. Its clients read the catalog. */
        Origin: {
            /** @description The URL of a catalog's index. */
            catalog: string;
            wanted: components["schemas"]["Wanted"];
        };
        OwnValue: {
            value: components["schemas"]["Concealed"];
        };
        Page_AuditEntry: {
            /** @description Oldest first. */
            entries: (components["schemas"]["Actor"] & components["schemas"]["Event"] & {
                at: components["schemas"]["Timestamp"];
                /**
                 * Format: int64
                 * @description Grows with each entry.
                 */
                id: number;
            })[];
            /**
             * Format: int64
             * @description Give it as `after` for what follows this page.
             */
            newer: number;
            /**
             * Format: int64
             * @description Give it as `before` for more. Absent once there is no more. A page that has it may be short.
             */
            older: number | null;
        };
        Page_CallRecord: {
            /** @description Oldest first. */
            entries: (components["schemas"]["CallFacts"] & {
                /** @description When it ended. */
                at: components["schemas"]["Timestamp"];
                /** Format: int64 */
                duration_us: number;
                /**
                 * Format: int64
                 * @description Grows with each call that ends.
                 */
                id: number;
            })[];
            /**
             * Format: int64
             * @description Give it as `after` for what follows this page.
             */
            newer: number;
            /**
             * Format: int64
             * @description Give it as `before` for more. Absent once there is no more. A page that has it may be short.
             */
            older: number | null;
        };
        /** @description A device that waits for someone to enter its code. */
        Pairing: {
            code: string;
            expires_at: components["schemas"]["Timestamp"];
            key: components["schemas"]["DeviceKey"];
            name: components["schemas"]["DeviceName"] | null;
        };
        /** @description Someone who is no admin becomes its owner, and can give only a name and an agent. */
        PairingApproval: components["schemas"]["DeviceTerms"] & {
            /** @default null */
            name?: components["schemas"]["DeviceName"] | null;
        };
        Pairings: {
            pairings: components["schemas"]["Pairing"][];
        };
        /** @description Text or a file that a tool returns beside its result. */
        Part: {
            text: string;
            /** @enum {string} */
            type: "text";
        } | {
            /** @description Base64. */
            data: string;
            mime_type: string;
            name?: string | null;
            /** @enum {string} */
            type: "media";
        };
        /** @description A tool that a device or a page serves. */
        PeerTool: {
            description: string;
            idempotent?: boolean;
            /** @description JSON Schema 2020-12 of the arguments. Absent, it takes none. */
            input_schema?: Record<string, unknown> | null;
            name: string;
            read_only?: boolean;
        };
        People: {
            groups: components["schemas"]["GroupSummary"][];
            users: components["schemas"]["UserSummary"][];
        };
        /**
         * @description In UTC.
         * @enum {string}
         */
        Period: "daily" | "monthly";
        Piece: {
            text: string;
            /** @enum {string} */
            type: "text";
        } | {
            text: string;
            /** @enum {string} */
            type: "reasoning";
        } | {
            text: string;
            /** @enum {string} */
            type: "refusal";
        } | {
            blob: components["schemas"]["Digest"];
            mime_type: string;
            name?: string | null;
            /** Format: int64 */
            size: number;
            /** @enum {string} */
            type: "file";
        } | {
            /** @description JSON, as the model wrote it. */
            arguments: string;
            id: string;
            name: string;
            /** @enum {string} */
            type: "tool_call";
        } | {
            blob?: components["schemas"]["Digest"] | null;
            call_id: string;
            name: string;
            status: components["schemas"]["CallStatus"];
            text: string;
            /** @enum {string} */
            type: "tool_result";
        };
        /**
         * @description Where a driver's sandboxes are.
         * @enum {string}
         */
        Place: "wasm" | "local" | "remote" | "device";
        Plan: {
            /** @default {} */
            plugins?: {
                [key: string]: components["schemas"]["PlannedPlugin"];
            };
            /** @default {} */
            users?: {
                [key: string]: components["schemas"]["UserChange"];
            };
            /** @default {} */
            workspaces?: {
                [key: string]: components["schemas"]["PlannedWorkspace"];
            };
        };
        PlannedBinding: {
            /**
             * @description The whole grant.
             * @default {
             *       "hosts": [],
             *       "files": null,
             *       "folder": null,
             *       "dotenv": false,
             *       "git_write": false,
             *       "config": {},
             *       "secrets": {},
             *       "tools": [],
             *       "models": [],
             *       "only": [],
             *       "timeout_ms": null,
             *       "memory_bytes": null,
             *       "write_bytes": null
             *     }
             */
            grant?: components["schemas"]["Grant"];
            /** @default null */
            pin?: string | null;
            /** @default null */
            plugin?: components["schemas"]["PluginName"] | null;
        };
        PlannedPlugin: {
            allow_missing_imports?: boolean;
            /** @description Base64. It may be left out where the plugin has that version already. */
            component?: string | null;
            digest: components["schemas"]["Digest"];
            origin?: components["schemas"]["Origin"] | null;
            signer?: components["schemas"]["Signer"] | null;
        };
        PlannedWorkspace: {
            /** @default {} */
            agents?: {
                [key: string]: components["schemas"]["Agent"];
            };
            /** @default {} */
            budgets?: {
                [key: string]: components["schemas"]["Budget"];
            };
            /** @default {} */
            members?: {
                [key: string]: components["schemas"]["Role"];
            };
            /** @default {} */
            models?: {
                [key: string]: components["schemas"]["Model"];
            };
            /** @default null */
            mount?: components["schemas"]["Mount"] | null;
            /** @default {} */
            plugins?: {
                [key: string]: components["schemas"]["PlannedBinding"];
            };
            /** @default {} */
            policy?: {
                [key: string]: components["schemas"]["Policy"];
            };
            /** @default null */
            quota?: components["schemas"]["Quota"] | null;
            /**
             * @description One with no value keeps the value that it has, if its terms stay the same.
             * @default {}
             */
            secrets?: {
                [key: string]: components["schemas"]["NewSecret"];
            };
            /**
             * @description One that is new or changed runs as whoever applies the plan.
             * @default {}
             */
            triggers?: {
                [key: string]: components["schemas"]["Trigger"];
            };
        };
        PluginDetails: components["schemas"]["PluginSummary"] & {
            /** @description The interfaces that it exports. */
            contracts: string[];
            imports: string[];
            manifest?: components["schemas"]["Manifest"] | null;
            /** @description What it offers with no settings but its defaults. */
            tools: components["schemas"]["ToolSpec"][];
            /** @description Newest first. */
            versions: components["schemas"]["Version"][];
            warnings: string[];
        };
        PluginName: string;
        PluginSummary: {
            built_in: boolean;
            canary?: components["schemas"]["Canary"] | null;
            description: string;
            digest: components["schemas"]["Digest"];
            driver?: components["schemas"]["DriverTraits"] | null;
            name: components["schemas"]["PluginName"];
            origin?: components["schemas"]["Origin"] | null;
            /** @description Why it could not be loaded. */
            problem?: string | null;
            /** @description From a provider's manifest. */
            services: components["schemas"]["Service"][];
            /** @description Who has to sign its next version. */
            signer: components["schemas"]["Signer"];
            /** @description Absent where its code is not loaded. */
            tool_count?: number | null;
            version?: string | null;
            /** @description The versions that the host has ended as canaries. */
            withdrawn: components["schemas"]["Digest"][];
            /** @description The workspaces that enable it. */
            workspaces: components["schemas"]["WorkspaceName"][];
        };
        Plugins: {
            plugins: components["schemas"]["PluginSummary"][];
        };
        /**
         * @description What a workspace does when a tool is called. Each is stricter than the one before.
         * @enum {string}
         */
        Policy: "allow" | "ask" | "deny";
        Preview: {
            expires_at: components["schemas"]["Timestamp"];
            /** @description It needs no token, and ends sooner if its lease does. */
            url: string;
        };
        /** @description For a million tokens. One for the cache that is absent is that of the input. */
        Prices: {
            /** @default null */
            cache_read?: components["schemas"]["Money"] | null;
            /** @default null */
            cache_write?: components["schemas"]["Money"] | null;
            /** @default 0 */
            input?: components["schemas"]["Money"];
            /** @default null */
            minute?: components["schemas"]["Money"] | null;
            /** @default 0 */
            output?: components["schemas"]["Money"];
        };
        ProcessRequest: {
            commands: {
                [key: string]: components["schemas"]["CommandTemplate"];
            };
            reason: string;
        };
        /** @description A folder of files, with its threads. This is also its stored form. */
        Project: {
            created_at?: components["schemas"]["Timestamp"] | null;
            id: string;
            name: string;
            owner: string;
            /** @description People as `tenon whoami` names them, or `*` for all who have a role in the workspace. */
            shared_with: string[];
        };
        /** @description What is absent stays as it is. A new project needs a name. */
        ProjectChange: {
            /** @default null */
            name?: string | null;
            /** @default null */
            shared_with?: string[] | null;
        };
        Projects: {
            projects: components["schemas"]["Project"][];
        };
        /** @description What one workspace may use. What is absent has the host's default. */
        Quota: {
            /**
             * @description Calls at once.
             * @default null
             */
            calls?: number | null;
            /** @default null */
            rate?: components["schemas"]["Rate"] | null;
            /**
             * Format: int64
             * @description Files and key-value storage together.
             * @default null
             */
            storage_bytes?: number | null;
        };
        Rate: string;
        /** @enum {string} */
        Reason: "error" | "trap" | "timeout" | "memory" | "result_too_large" | "invalid_result";
        /** @description What became of a message. This is also its stored form. */
        Receipt: {
            /**
             * Format: int64
             * @description Follow the events after this one to see all that it caused.
             */
            after: number;
            /**
             * Format: int64
             * @description That of the `message` or `queued` event which holds it.
             */
            id: number;
            outcome: components["schemas"]["Delivery"];
        };
        /** @description A token by which devices join. This is also its stored form. */
        Registration: components["schemas"]["DeviceTerms"] & {
            expires_at: components["schemas"]["Timestamp"];
            id: string;
            /** @description Shown only when it is made. */
            token?: string | null;
            /** Format: int32 */
            uses_left: number;
        };
        Registrations: {
            registrations: components["schemas"]["Registration"][];
        };
        /** @description This is also a stored format. */
        Remedy: {
            /** @description To add to the grant that it has. */
            grant: components["schemas"]["Grant"];
            /** @description As the workspace enables it. */
            plugin: components["schemas"]["PluginName"];
        };
        Removed: {
            disabled_in: components["schemas"]["WorkspaceName"][];
        };
        Renewal: {
            /**
             * Format: int64
             * @description Seconds from now, and from each later use. Absent, as before.
             * @default null
             */
            expires_in?: number | null;
            /**
             * Format: int64
             * @default null
             */
            fence?: number | null;
        };
        Request: {
            grant: components["schemas"]["Grant"];
            /** @description In the plugin's own words. */
            reason: string;
        };
        /** @description As RFC 9728 has it. */
        ResourceMetadata: {
            authorization_servers: string[];
            bearer_methods_supported: string[];
            resource: string;
            scopes_supported: string[];
        };
        /**
         * @description What a person or a token may do in a workspace. Each role has the rights of those before it.
         * @enum {string}
         */
        Role: "viewer" | "member" | "admin";
        Rollback: {
            /** @description A version number, or the start of a digest. Absent, the version that the current one replaced. */
            to?: string | null;
        };
        Rotation: {
            /** @description Names the new key, and tells nothing of it. */
            key_id: string;
            /** @description How many values are now encrypted under it. */
            values: number;
        };
        Rule: {
            /** @description The workspace's tools that this rule decides. */
            decides: string[];
            policy: components["schemas"]["Policy"];
            /** @description A tool's name, or a glob pattern. */
            tools: string;
        };
        Rules: {
            rules: components["schemas"]["Rule"][];
        };
        /** @description This is also its stored form. */
        Run: {
            /** Format: int32 */
            agent_version: number;
            /** @description Whose rights it has. */
            by: string;
            cost: components["schemas"]["Money"];
            error: components["schemas"]["RunError"] | null;
            /**
             * Format: int64
             * @description That of its `run_started` event.
             */
            id: number;
            /** Format: int64 */
            input_tokens: number;
            /** Format: int64 */
            output_tokens: number;
            status: components["schemas"]["RunStatus"];
            /** Format: int32 */
            steps: number;
            workflow: components["schemas"]["Digest"] | null;
        };
        RunError: {
            /** @description `step_limit`, `cost_limit`, `workflow_failed`, or that of the model's error. */
            code: string;
            message: string;
            /** @description Whether a retry could succeed with nothing changed. */
            retryable: boolean;
        };
        /** @enum {string} */
        RunStatus: "running" | "waiting" | "completed" | "failed" | "cancelled" | "interrupted";
        SandboxDriver: {
            image?: string | null;
            /** @description Absent where each job is a fresh instance. */
            most?: number | null;
            name: components["schemas"]["PluginName"];
            plugin: components["schemas"]["PluginName"];
            /** @description Why it cannot be used, or why its last sandbox could not be made. */
            problem?: string | null;
            /** @description Leased, warm, or on their way. */
            sandboxes: number;
            traits: components["schemas"]["DriverTraits"];
            warm: number;
        };
        Sandboxes: {
            drivers: components["schemas"]["SandboxDriver"][];
            leases: components["schemas"]["Lease"][];
        };
        SecretHost: string;
        SecretName: string;
        SecretRequest: {
            /** @default  */
            description?: string;
            /** @default false */
            required?: boolean;
        };
        SecretSummary: {
            name: components["schemas"]["SecretName"];
            /** @description The plugins that are granted it. */
            plugins: components["schemas"]["PluginName"][];
            /** @description Whether a call of yours could use it now. If not, it lacks your value or an authorisation. */
            ready: boolean;
            terms: components["schemas"]["SecretTerms"];
            updated_at: string;
            /** @description How many personal values and authorisations it has. */
            values: number;
        };
        /** @description All of a secret but its value. Changing any of it needs the value again. */
        SecretTerms: {
            /**
             * @description The one header that it goes in. Absent, `Authorization` and the usual API-key headers.
             * @default null
             */
            header?: string | null;
            /** @default [] */
            hosts?: components["schemas"]["SecretHost"][];
            /**
             * @description A program in a plugin's own sandbox may be given the value itself, and no placeholder.
             * @default false
             */
            in_sandbox?: boolean;
            /** @default null */
            oauth?: components["schemas"]["OAuth"] | null;
            /**
             * @description Each caller has a value, or an authorisation, of their own.
             * @default false
             */
            personal?: boolean;
            /**
             * @description The query parameter that it goes in, instead of any header.
             * @default null
             */
            query?: string | null;
        };
        Secrets: {
            secrets: components["schemas"]["SecretSummary"][];
        };
        /** @enum {string} */
        SendMode: "queue" | "steer" | "interrupt";
        Series: {
            /**
             * @description How long a point is kept after its moment, as in `30d`. Absent, for ever.
             * @default null
             */
            retention?: string | null;
        };
        Service: {
            base_url: string;
            key?: components["schemas"]["SecretName"] | null;
            name: string;
        };
        /** @description One that a service has published. This is also its stored form. */
        ServiceEvent: {
            at: components["schemas"]["Timestamp"];
            data: unknown;
            /**
             * Format: int64
             * @description Grows by one with each of the service's events.
             */
            id: number;
            topic: string;
        };
        ServiceMethod: components["schemas"]["ToolSpec"] & {
            callers: components["schemas"]["Callers"][];
        };
        ServiceSummary: {
            /** Format: int32 */
            data_version: number;
            description: string;
            methods: components["schemas"]["ServiceMethod"][];
            name: components["schemas"]["PluginName"];
            plugin: components["schemas"]["PluginName"];
            /** @description The origin at which it serves HTTP, for members. Whoever has it can reach the service. */
            url?: string | null;
            version: string;
        };
        /** @description The `[service]` table of a manifest. */
        ServiceTraits: {
            /**
             * Format: int32
             * @description At an event or a timer, before it is a dead letter.
             * @default 10
             */
            attempts?: number;
            /** @default {} */
            collections?: {
                [key: string]: components["schemas"]["Collection"];
            };
            /**
             * Format: int32
             * @description Raising it has `migrate` run.
             * @default 1
             */
            data_version?: number;
            /**
             * @description Who may reach its HTTP handler through the host's own routes.
             * @default []
             */
            http?: components["schemas"]["Visitors"][];
            /**
             * @description Who may call each of its exports.
             * @default {}
             */
            methods?: {
                [key: string]: components["schemas"]["Callers"][];
            };
            /** @default {} */
            series?: {
                [key: string]: components["schemas"]["Series"];
            };
            /**
             * @description Glob patterns of its own topics that `on-event` gets.
             * @default []
             */
            subscribes?: string[];
        };
        /** @description The data of one server-sent event. */
        ServiceUpdate: components["schemas"]["ServiceEvent"] | components["schemas"]["Failure"];
        Services: {
            services: components["schemas"]["ServiceSummary"][];
        };
        Session: {
            expires_at: components["schemas"]["Timestamp"];
            /** @description Send it with each request as `Tenon-Session`. It works only beside the cookie. */
            key: string;
        };
        Setting: {
            /** @default null */
            default?: string | null;
            /** @default  */
            description?: string;
            /** @default false */
            required?: boolean;
        };
        /** @enum {string} */
        Shift: "added" | "removed" | "changed";
        Signer: string;
        Spent: {
            budget: components["schemas"]["Budget"];
            name: string;
            /** @description With what running calls have reserved. Under `*`, by whoever has spent most. */
            spent: components["schemas"]["Money"];
        };
        Thread: {
            agent: components["schemas"]["AgentName"];
            created_at: components["schemas"]["Timestamp"];
            created_by: string;
            id: string;
            /**
             * Format: int64
             * @description The id of its last event.
             */
            last_event: number;
            /** @description The thread whose sub-agent works here. */
            parent: string | null;
            project: string;
            /** @description Messages that wait for that run. */
            queued: number;
            run: components["schemas"]["Run"] | null;
            title: string;
            updated_at: components["schemas"]["Timestamp"];
        };
        ThreadChange: {
            title: string;
        };
        ThreadEvent: components["schemas"]["Happening"] & {
            at: components["schemas"]["Timestamp"];
            /**
             * Format: int64
             * @description 1, 2, 3… within its thread.
             */
            id: number;
        };
        /** @description Shows the thread as it was then to whoever has the link. This is also its stored form. */
        ThreadLink: {
            created_at: components["schemas"]["Timestamp"];
            created_by: string;
            id: string;
            /** @description Shown only when it is made. */
            url?: string | null;
        };
        ThreadLinks: {
            links: components["schemas"]["ThreadLink"][];
        };
        ThreadMessage: {
            at: components["schemas"]["Timestamp"];
            /** @description The person, or the model. */
            by?: string | null;
            /**
             * Format: int64
             * @description That of its event.
             */
            id: number;
            parts: components["schemas"]["Piece"][];
            /** Format: int64 */
            queued_as?: number | null;
            role: components["schemas"]["Author"];
        };
        /** @description The data of one server-sent event. */
        ThreadUpdate: components["schemas"]["ThreadEvent"] | components["schemas"]["Delta"] | {
            /** @enum {string} */
            type: "reset";
        } | components["schemas"]["Failure"];
        Threads: {
            /** @description Give it as `before` for the next page. */
            next: string | null;
            threads: components["schemas"]["Thread"][];
        };
        Timestamp: string;
        TokenSummary: {
            created_at: string;
            expires_at?: components["schemas"]["Timestamp"] | null;
            id: string;
            name?: string | null;
            role: components["schemas"]["Role"];
            signing: boolean;
            tools: string[];
            user?: components["schemas"]["UserName"] | null;
        };
        Tokens: {
            tokens: components["schemas"]["TokenSummary"][];
        };
        ToolActivity: components["schemas"]["CallFigures"] & {
            tool: string;
        };
        /** @description What a caller needs to know to call a tool. */
        ToolSpec: {
            description: string;
            /** @description The plugin's own word that a repeated call has no further effect. */
            idempotent: boolean;
            /** @description JSON Schema 2020-12 of the arguments. */
            input_schema: Record<string, unknown>;
            name: string;
            /** @description JSON Schema of `result`, where the tool has one. */
            output_schema?: Record<string, unknown> | null;
            /** @description The plugin's own word that the tool changes nothing. */
            read_only: boolean;
        };
        Tools: {
            tools: components["schemas"]["ToolSpec"][];
        };
        /** @description All that a thread holds, but for the bytes of its files. */
        Transcript: {
            events: components["schemas"]["ThreadEvent"][];
            thread: components["schemas"]["Thread"];
        };
        /**
         * @description One of `cron`, `at`, `webhook` and `event` says when, and one of `agent`, `tool` and `url`
         *     says what. This is also its stored form.
         */
        Trigger: {
            /** @default null */
            agent?: components["schemas"]["AgentName"] | null;
            arguments?: Record<string, unknown>;
            /**
             * @description One moment, with an offset or else in `zone`: `2027-01-31T09:30`.
             * @default null
             */
            at?: string | null;
            /**
             * @description Five fields, or six that begin with the seconds.
             * @default null
             */
            cron?: string | null;
            /**
             * @description A glob pattern: `run.completed`, `run.failed`, `run.cancelled`, `run.interrupted`,
             *     `run.waiting`, or an action of the audit log. It needs an admin.
             * @default null
             */
            event?: string | null;
            /** @default null */
            message?: string | null;
            /** @default false */
            paused?: boolean;
            /**
             * @description Absent, its creator's personal one.
             * @default null
             */
            project?: string | null;
            /**
             * @description Passes over a slot that is over a minute late. Otherwise all that were missed fire as one.
             * @default false
             */
            skip_missed?: boolean;
            /**
             * @description Calls this tool with `arguments`.
             * @default null
             */
            tool?: string | null;
            /**
             * @description Sends a signed request here. It needs an admin.
             * @default null
             */
            url?: string | null;
            /**
             * @description Fires at a signed request to its URL.
             * @default false
             */
            webhook?: boolean;
            /**
             * @description As in `Europe/Oslo`. Absent, UTC.
             * @default null
             */
            zone?: string | null;
        };
        TriggerName: string;
        TriggerSummary: {
            /** @description It runs with their rights. */
            created_by: string;
            definition: components["schemas"]["Trigger"];
            /** @description Where a webhook is to be sent. */
            hook_url?: string | null;
            name: components["schemas"]["TriggerName"];
            next?: components["schemas"]["Timestamp"] | null;
            /** @description Signs its requests, in or out. Shown only when it is made, or replaced. */
            secret?: string | null;
        };
        Triggers: {
            triggers: components["schemas"]["TriggerSummary"][];
        };
        /** @description A workspace's quota, and how much of it is in use. */
        Usage: {
            calls_limit: number;
            /** Format: int64 */
            calls_running: number;
            /** @description What has been set. The host's defaults stand for the rest. */
            quota: components["schemas"]["Quota"];
            /** Format: int64 */
            storage_limit: number;
            /**
             * Format: int64
             * @description Files and key-value storage, in bytes.
             */
            storage_used: number;
        };
        /**
         * @description The attempts at models that share the first four fields. In a sum, those that it spans are absent.
         *     This is a stored format.
         */
        UsageRow: {
            /** Format: int64 */
            cache_read_tokens: number;
            /** Format: int64 */
            cache_write_tokens: number;
            cost: components["schemas"]["Money"];
            day?: string | null;
            /**
             * Format: int64
             * @description Those whose tokens are a guess, since the vendor gave no count.
             */
            estimated: number;
            /** Format: int64 */
            failures: number;
            /** Format: int64 */
            input_tokens: number;
            model?: string | null;
            /** Format: int64 */
            output_tokens: number;
            person?: string | null;
            /** Format: int64 */
            reasoning_tokens: number;
            /** Format: int64 */
            requests: number;
            /** Format: double */
            seconds: number;
            token?: string | null;
        };
        UsageRows: {
            rows: components["schemas"]["UsageRow"][];
        };
        /** @description What is absent stays as it is. */
        UserChange: {
            /**
             * @description Disabling also deletes the person's tokens and personal secrets, and stops their calls.
             * @default null
             */
            disabled?: boolean | null;
            /** @default null */
            host_admin?: boolean | null;
        };
        UserName: string;
        /** @enum {string} */
        UserStatus: "active" | "invited" | "no_password" | "disabled";
        UserSummary: {
            host_admin: boolean;
            name: components["schemas"]["UserName"];
            roles: {
                [key: string]: components["schemas"]["Role"];
            };
            status: components["schemas"]["UserStatus"];
        };
        Version: {
            digest: components["schemas"]["Digest"];
            installed_at: string;
            signer: components["schemas"]["Signer"];
            /** Format: int64 */
            size: number;
            version?: string | null;
            /** @description Why the host ended it as a canary. */
            withdrawn?: string | null;
        };
        /** @enum {string} */
        Visitors: "anonymous" | "member" | "device" | "admin";
        /** @description How an agent hears and speaks. This is also its stored form. */
        Voice: {
            /** @description What it says when it cannot answer. Absent, it beeps. */
            fallback?: string | null;
            /** @description The one that it listens for, as in `en`. Absent, the transcriber tells. */
            language?: string | null;
            /** @description Which of that model's voices. */
            name?: string | null;
            recogniser?: components["schemas"]["PluginName"] | null;
            /** @description The model that speaks. */
            speaker: components["schemas"]["ModelName"];
            /** @description The model that turns speech into text. */
            transcriber: components["schemas"]["ModelName"];
        };
        Wanted: string;
        WaysIn: {
            oidc: boolean;
        };
        WorkspaceName: string;
        WorkspaceSummary: {
            created_at: string;
            mount?: components["schemas"]["Mount"] | null;
            name: components["schemas"]["WorkspaceName"];
            plugins: components["schemas"]["PluginName"][];
            tool_count: number;
        };
        Workspaces: {
            workspaces: components["schemas"]["WorkspaceSummary"][];
        };
    };
    responses: never;
    parameters: never;
    requestBodies: never;
    headers: never;
    pathItems: never;
}
export type $defs = Record<string, never>;
export interface operations {
    resource_metadata: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description With no issuer it is 404 */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ResourceMetadata"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    endpoint_metadata: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description With no issuer it is 404 */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ResourceMetadata"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    health: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description It does */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Health"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    invitation_page: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The end of the link. */
                code: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description A form */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "text/html": string;
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                    "text/html": string;
                };
            };
        };
    };
    submit_invitation_page: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The end of the link. */
                code: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/x-www-form-urlencoded": components["schemas"]["NewPassword"];
            };
        };
        responses: {
            /** @description The password is set */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "text/html": string;
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                    "text/html": string;
                };
            };
        };
    };
    metrics: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The counters */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "text/plain": string;
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    oauth_callback: {
        parameters: {
            query?: {
                state?: string;
                code?: string;
                error?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The tokens are stored */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "text/html": string;
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                    "text/html": string;
                };
            };
        };
    };
    document: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OpenAPI 3.1 */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": Record<string, unknown>;
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    readiness: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description They are */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Health"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    show_shared_thread: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                code: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description A page */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "text/html": string;
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                    "text/html": string;
                };
            };
        };
    };
    host_audit: {
        parameters: {
            query?: {
                /** @description A glob pattern for the tool, or for an audit entry's action. */
                name?: string;
                /** @description A person or a token, as `who` or `token` gives it. */
                who?: string;
                /** @description A call's outcome, or `failed` for all but `ok`. */
                outcome?: string;
                /** @description Calls that sent a request to this host. */
                host?: string;
                /** @description Calls that policy denied, or whose plugin was denied something. */
                denied?: boolean;
                since?: string;
                until?: string;
                /** @description Goes back from this id: a page's `older`. */
                before?: number;
                /** @description Goes on from this id: a page's `newer`. */
                after?: number;
                /** @description 100 if absent, and 1000 at most. */
                limit?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description One page */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_AuditEntry"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    take_backup: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description A `.tar.gz` */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/gzip": Blob;
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    search_catalog: {
        parameters: {
            query: {
                /** @description That of the catalog's folder or index. */
                url: string;
                /** @description Looked for in names and descriptions. With none, all is listed. */
                words?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description What matches */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["CatalogPage"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    receive_webhook: {
        parameters: {
            query?: never;
            header: {
                "webhook-id": string;
                "webhook-timestamp": string;
                "webhook-signature": string;
            };
            path: {
                /** @description The workspace's name. */
                workspace: string;
                /** @description With any `/` in it as `%2F`. */
                name: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "*/*": string;
            };
        };
        responses: {
            /** @description On disk. The same id again gives the same firing */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Firing"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    accept_invitation: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The end of the link. */
                code: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NewPassword"];
            };
        };
        responses: {
            /** @description Set. The code works no more */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Accepted"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    sign_in: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Login"];
            };
        };
        responses: {
            /** @description A token with the person's rights, for a week */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ExpiringToken"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    sign_out: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Ended */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    rotate_key: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The key's file holds the new key alone */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Rotation"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    identity: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description As of now */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Identity"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    list_nodes: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Oldest first */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Nodes"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    export_plan: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description As it is now */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Plan"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    apply_plan: {
        parameters: {
            query?: {
                /** @description Checks everything, and changes nothing. */
                dry_run?: boolean;
                /** @description Also removes, from the workspaces that the plan names, what it does not name in them. */
                prune?: boolean;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Plan"];
            };
        };
        responses: {
            /** @description The difference */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Applied"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    list_plugins: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description By name */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Plugins"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    install_plugin: {
        parameters: {
            query?: {
                /** @description Overrides the name in the manifest. */
                name?: string;
                /** @description Names the plugin where neither `name` nor a manifest does. */
                file_name?: string;
                /**
                 * @description Has the host fetch it, in place of a body: an http or https URL, an `oci://` reference, or
                 *     with `catalog` a `NAME@RANGE`.
                 */
                source?: string;
                /**
                 * @description Says that the body is someone else's. Without `name`, it then replaces no unsigned plugin
                 *     but the one that `file_name` names.
                 */
                downloaded?: boolean;
                /** @description Accepts imports that the host lacks. Calls that reach one fail. */
                allow_missing_imports?: boolean;
                /** @description Gives it only this share of the calls, from `1%` to `50%`. */
                canary?: string;
                /** @description Answers as an install would, and changes nothing. */
                dry_run?: boolean;
                /**
                 * @description Who has to have signed it: a key's fingerprint, or `none`. This also replaces the signer
                 *     that the plugin is held to.
                 */
                signer?: string;
                /** @description The URL of the catalog that it comes from, kept for upgrades. */
                catalog?: string;
                /** @description What was asked of that catalog, as `NAME@RANGE`. */
                wanted?: string;
                /** @description Compiles it sooner, into slower code, which lasts until the host stops. */
                quick?: boolean;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/wasm": Blob | null;
            };
        };
        responses: {
            /** @description Compiled, stored and in use */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Installed"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    inspect_plugin: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The plugin's name. */
                plugin: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The plugin */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["PluginDetails"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    remove_plugin: {
        parameters: {
            query?: {
                /** @description Also deletes what it stored, in every workspace. */
                delete_data?: boolean;
            };
            header?: never;
            path: {
                /** @description The plugin's name. */
                plugin: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Removed */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Removed"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    get_component: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The plugin's name. */
                plugin: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The file */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/wasm": Blob;
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    promote_plugin: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The plugin's name. */
                plugin: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Its version is in use */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Installed"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    roll_back_plugin: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The plugin's name. */
                plugin: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Rollback"];
            };
        };
        responses: {
            /** @description That version is in use */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Installed"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    list_ways_in: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The ways */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["WaysIn"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    begin_session: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Credentials"];
            };
        };
        responses: {
            /** @description With a cookie */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Session"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    make_sign_in_link: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Good for an hour */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Link"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    visit_issuer: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Where to go, and what to keep meanwhile */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["IssuerVisit"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    list_people: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description By name */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["People"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    invite_user: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NewUser"];
            };
        };
        responses: {
            /** @description The link that sets their password */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Link"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    remove_user: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The user's name. */
                user: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Removed */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    change_user: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The user's name. */
                user: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["UserChange"];
            };
        };
        responses: {
            /** @description In force, also on open connections */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    reset_password: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The user's name. */
                user: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The link that sets a new one */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Link"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    list_workspaces: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description By name */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Workspaces"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    create_workspace: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NewWorkspace"];
            };
        };
        responses: {
            /** @description Created */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["WorkspaceSummary"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    delete_workspace: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Deleted */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    sum_up_calls: {
        parameters: {
            query?: {
                /** @description A day ago if absent. */
                since?: string;
                /** @description In seconds: an hour if absent. A span has at most 500. */
                step?: number;
            };
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Their numbers and durations */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Activity"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    list_agents: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description By name */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Agents"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    create_agent: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NewAgent"];
            };
        };
        responses: {
            /** @description At version 1 */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AgentSummary"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    get_agent: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
                /** @description With any `/` in it as `%2F`. */
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The agent */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AgentSummary"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    edit_agent: {
        parameters: {
            query?: {
                /** @description With `false`, the active version stays as it is. */
                activate?: boolean;
            };
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
                /** @description With any `/` in it as `%2F`. */
                name: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Agent"];
            };
        };
        responses: {
            /** @description Runs that are under way keep their version */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AgentSummary"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    delete_agent: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
                /** @description With any `/` in it as `%2F`. */
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Deleted */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    activate_agent: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
                /** @description With any `/` in it as `%2F`. */
                name: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Activation"];
            };
        };
        responses: {
            /** @description At that version */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AgentSummary"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    compare_agent_versions: {
        parameters: {
            query?: {
                /** @description Absent, the one before `to`. */
                from?: number;
                /** @description Absent, the active one. */
                to?: number;
            };
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
                /** @description With any `/` in it as `%2F`. */
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The fields that differ */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Comparison"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    roll_back_agent: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
                /** @description With any `/` in it as `%2F`. */
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description At that version */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AgentSummary"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    list_agent_versions: {
        parameters: {
            query?: {
                /** @description Only those with a lower number. */
                before?: number;
            };
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
                /** @description With any `/` in it as `%2F`. */
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Newest first */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AgentVersions"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    list_approvals: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Oldest first */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Approvals"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    get_approval: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
                /** @description The approval's id. */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description With its arguments in full */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Approval"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    approve_call: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
                /** @description The approval's id. */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Approved */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Approval"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    deny_call: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
                /** @description The approval's id. */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Denied */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Approval"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    workspace_audit: {
        parameters: {
            query?: {
                /** @description A glob pattern for the tool, or for an audit entry's action. */
                name?: string;
                /** @description A person or a token, as `who` or `token` gives it. */
                who?: string;
                /** @description A call's outcome, or `failed` for all but `ok`. */
                outcome?: string;
                /** @description Calls that sent a request to this host. */
                host?: string;
                /** @description Calls that policy denied, or whose plugin was denied something. */
                denied?: boolean;
                since?: string;
                until?: string;
                /** @description Goes back from this id: a page's `older`. */
                before?: number;
                /** @description Goes on from this id: a page's `newer`. */
                after?: number;
                /** @description 100 if absent, and 1000 at most. */
                limit?: number;
            };
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description One page */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_AuditEntry"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    list_budgets: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description By name */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Budgets"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    set_budget: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
                /** @description With any `/` in it as `%2F`. */
                name: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Budget"];
            };
        };
        responses: {
            /** @description In force from the next request on */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    remove_budget: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
                /** @description With any `/` in it as `%2F`. */
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Removed */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    list_calls: {
        parameters: {
            query?: {
                /** @description A glob pattern for the tool, or for an audit entry's action. */
                name?: string;
                /** @description A person or a token, as `who` or `token` gives it. */
                who?: string;
                /** @description A call's outcome, or `failed` for all but `ok`. */
                outcome?: string;
                /** @description Calls that sent a request to this host. */
                host?: string;
                /** @description Calls that policy denied, or whose plugin was denied something. */
                denied?: boolean;
                since?: string;
                until?: string;
                /** @description Goes back from this id: a page's `older`. */
                before?: number;
                /** @description Goes on from this id: a page's `newer`. */
                after?: number;
                /** @description 100 if absent, and 1000 at most. */
                limit?: number;
            };
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description One page */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_CallRecord"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    list_devices: {
        parameters: {
            query?: {
                /** @description The `next` of the page before. */
                after?: string;
                /** @description 100 if absent, and 1,000 at most. */
                limit?: number;
            };
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description By name */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Devices"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    add_devices: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NewDevices"];
            };
        };
        responses: {
            /** @description They can now connect */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ImportedDevices"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    get_device: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
                /** @description The device's name or its id. */
                device: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The device */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Device"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    remove_device: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
                /** @description The device's name or its id. */
                device: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Removed */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    change_device: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
                /** @description The device's name or its id. */
                device: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["DeviceChange"];
            };
        };
        responses: {
            /** @description As it now is */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Device"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    mint_end_user_token: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NewEndUserToken"];
            };
        };
        responses: {
            /** @description The host keeps no list of these */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ExpiringToken"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    list_files: {
        parameters: {
            query?: {
                /** @description A project's id or name, for its folder in place of the workspace's. */
                project?: string;
            };
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description By name */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Listing"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    get_file: {
        parameters: {
            query?: {
                /** @description A project's id or name, for its folder in place of the workspace's. */
                project?: string;
            };
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
                /** @description Within the workspace's folder. It may hold slashes. */
                path: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The file, or the folder's entries */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "*/*": Blob;
                    "application/json": components["schemas"]["Listing"];
                };
            };
            /** @description The range */
            206: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "*/*": Blob;
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    put_file: {
        parameters: {
            query?: {
                /** @description A project's id or name, for its folder in place of the workspace's. */
                project?: string;
            };
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
                /** @description Within the workspace's folder. It may hold slashes. */
                path: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/octet-stream": Blob;
            };
        };
        responses: {
            /** @description On disk */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["FileEntry"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    delete_file: {
        parameters: {
            query?: {
                /** @description Deletes a folder with all that it holds. */
                recursive?: boolean;
                /** @description A project's id or name, for its folder in place of the workspace's. */
                project?: string;
            };
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
                /** @description Within the workspace's folder. It may hold slashes. */
                path: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Deleted */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    mcp_stream: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Events */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "text/event-stream": string;
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"] | components["schemas"]["McpFailure"];
                    "text/plain": string;
                };
            };
        };
    };
    mcp_message: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": Record<string, unknown>;
            };
        };
        responses: {
            /** @description The answer */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": Record<string, unknown>;
                    "text/event-stream": string;
                };
            };
            /** @description A notification was accepted */
            202: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"] | components["schemas"]["McpFailure"];
                    "text/plain": string;
                };
            };
        };
    };
    mcp_end: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Ended */
            202: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"] | components["schemas"]["McpFailure"];
                    "text/plain": string;
                };
            };
        };
    };
    mcp_stdio: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The connection now carries MCP */
            101: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    set_role: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
                /** @description A user's name, or `group:NAME`. */
                member: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NewRole"];
            };
        };
        responses: {
            /** @description In force, also on open connections */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    remove_role: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
                /** @description A user's name, or `group:NAME`. */
                member: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description In force, also on open connections */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    list_models: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description By name */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Models"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    set_model: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
                /** @description With any `/` in it as `%2F`. */
                name: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Model"];
            };
        };
        responses: {
            /** @description In use from the next request on */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ModelSummary"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    remove_model: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
                /** @description With any `/` in it as `%2F`. */
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Removed */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    speak: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": Record<string, unknown>;
            };
        };
        responses: {
            /** @description The sound, as it comes */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "audio/*": Blob;
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["OpenAiFailure"];
                };
            };
        };
    };
    transcribe: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "multipart/form-data": Record<string, unknown>;
            };
        };
        responses: {
            /** @description In the `response_format`, or with `stream` as events */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": Record<string, unknown>;
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["OpenAiFailure"];
                };
            };
        };
    };
    complete_chat: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": Record<string, unknown>;
            };
        };
        responses: {
            /** @description A completion, or with `stream` its chunks */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": Record<string, unknown>;
                    "text/event-stream": string;
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["OpenAiFailure"];
                };
            };
        };
    };
    embed: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": Record<string, unknown>;
            };
        };
        responses: {
            /** @description One for each text */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": Record<string, unknown>;
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["OpenAiFailure"];
                };
            };
        };
    };
    list_openai_models: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description As OpenAI lists them */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": Record<string, unknown>;
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["OpenAiFailure"];
                };
            };
        };
    };
    get_openai_model: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
                /** @description The model's name. */
                model: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description As OpenAI shows it */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": Record<string, unknown>;
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["OpenAiFailure"];
                };
            };
        };
    };
    create_response: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": Record<string, unknown>;
            };
        };
        responses: {
            /** @description A response, or with `stream` its events */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": Record<string, unknown>;
                    "text/event-stream": string;
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["OpenAiFailure"];
                };
            };
        };
    };
    describe_workspace: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OpenAPI 3.1 */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": Record<string, unknown>;
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    list_pairings: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description By code */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Pairings"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    pair_device: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
                /** @description As the device shows it. Letter case and the dash do not count. */
                code: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["PairingApproval"];
            };
        };
        responses: {
            /** @description It has joined */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Device"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    list_ice_servers: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description None, unless the operator has named some */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["IceServers"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    answer_offer: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/sdp": string;
            };
        };
        responses: {
            /** @description The answer. `Location` names the connection */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/sdp": string;
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    hang_up: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description It is ending */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    connect_peer: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The connection now carries frames */
            101: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    list_enabled: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description By name */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["EnabledPlugins"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    enable_plugin: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
                /** @description The plugin's name, or the name of a second copy. */
                name: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Enable"];
            };
        };
        responses: {
            /** @description The whole grant, and the tools that it gives */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Enabled"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    disable_plugin: {
        parameters: {
            query?: {
                /** @description Also deletes what it has stored here. This works for a service that is disabled already. */
                delete_data?: boolean;
            };
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
                /** @description The plugin's name, or the name of a second copy. */
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Disabled */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    list_rules: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description By pattern */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Rules"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    set_rule: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
                /** @description A tool's name, or a glob pattern. */
                tools: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NewRule"];
            };
        };
        responses: {
            /** @description In force from the next call on */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Rule"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    remove_rule: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
                /** @description A tool's name, or a glob pattern. */
                tools: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Removed */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    list_projects: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The personal one, and then by name */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Projects"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    create_project: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["ProjectChange"];
            };
        };
        responses: {
            /** @description Created */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Project"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    get_project: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
                /** @description Its id or its name. */
                project: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The project */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Project"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    delete_project: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
                /** @description Its id or its name. */
                project: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Deleted */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    change_project: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
                /** @description Its id or its name. */
                project: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["ProjectChange"];
            };
        };
        responses: {
            /** @description As it now is */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Project"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    get_quota: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description As of now */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Usage"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    set_quota: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Quota"];
            };
        };
        responses: {
            /** @description In force */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    list_registrations: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The first to expire first */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Registrations"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    create_registration: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NewRegistration"];
            };
        };
        responses: {
            /** @description The only time that its value is shown */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Registration"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    revoke_registration: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
                /** @description The token's id, as listed. */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Revoked */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    list_sandboxes: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Leases, oldest first */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Sandboxes"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    lease_sandbox: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NewLease"];
            };
        };
        responses: {
            /** @description The one that you have, or a new one */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Lease"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    get_sandbox: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
                /** @description The lease's id. */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The lease */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Lease"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    release_sandbox: {
        parameters: {
            query?: {
                /** @description Refuses if the lease has been taken over since it had this one. */
                fence?: number;
            };
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
                /** @description The lease's id. */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Nothing of it is running */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    exec_in_sandbox: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
                /** @description The lease's id. */
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Exec"];
            };
        };
        responses: {
            /** @description It has ended, or with `stream` begun */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ExecResult"];
                    "text/event-stream": string;
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    preview_sandbox: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
                /** @description The lease's id. */
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NewPreview"];
            };
        };
        responses: {
            /** @description Whoever has the link can use the port */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Preview"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    renew_sandbox: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
                /** @description The lease's id. */
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Renewal"];
            };
        };
        responses: {
            /** @description As it now is */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Lease"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    list_secrets: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description By name */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Secrets"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    set_secret: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
                /** @description The secret's name. */
                secret: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NewSecret"];
            };
        };
        responses: {
            /** @description In use from the next request on */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["SecretSummary"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    delete_secret: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
                /** @description The secret's name. */
                secret: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Deleted */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    connect_secret: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
                /** @description The secret's name. */
                secret: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The page to open in a browser */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Link"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    set_own_value: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
                /** @description The secret's name. */
                secret: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["OwnValue"];
            };
        };
        responses: {
            /** @description Your calls use it */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["SecretSummary"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    delete_own_value: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
                /** @description The secret's name. */
                secret: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Deleted */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    delete_value_of: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
                /** @description The secret's name. */
                secret: string;
                /** @description As `who` names them in records. */
                holder: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Deleted */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    list_services: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description By name */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Services"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    list_dead_letters: {
        parameters: {
            query?: {
                /** @description The `next` of the page before. */
                after?: string;
            };
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
                /** @description The name that the service is enabled as. */
                service: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Oldest first */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["DeadLetters"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    delete_dead_letter: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
                /** @description The name that the service is enabled as. */
                service: string;
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Deleted */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    retry_dead_letter: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
                /** @description The name that the service is enabled as. */
                service: string;
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Queued */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    follow_service: {
        parameters: {
            query?: {
                /** @description The last event that you have, or 0 for all that are kept. Absent, only new ones. */
                after?: number;
                /** @description A glob pattern. */
                topic?: string;
            };
            header?: {
                /** @description It goes before `after` */
                "Last-Event-ID"?: number | null;
            };
            path: {
                /** @description The workspace's name. */
                workspace: string;
                /** @description The name that the service is enabled as. */
                service: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Server-sent events */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "text/event-stream": components["schemas"]["ServiceUpdate"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    get_from_service: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
                /** @description The name that the service is enabled as. */
                service: string;
                /** @description What the service is asked for. It may hold slashes. */
                path: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description What the service answers */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "*/*": Blob;
                };
            };
            /** @description The request failed, or the service answered with another status */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                    "*/*": Blob;
                };
            };
        };
    };
    put_to_service: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
                /** @description The name that the service is enabled as. */
                service: string;
                /** @description What the service is asked for. It may hold slashes. */
                path: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/octet-stream": Blob;
            };
        };
        responses: {
            /** @description What the service answers */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "*/*": Blob;
                };
            };
            /** @description The request failed, or the service answered with another status */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                    "*/*": Blob;
                };
            };
        };
    };
    call_method: {
        parameters: {
            query?: {
                /** @description Adds what the guest printed and logged to the reply. */
                logs?: boolean;
            };
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
                /** @description The name that the service is enabled as. */
                service: string;
                method: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": Record<string, unknown>;
            };
        };
        responses: {
            /** @description The method succeeded */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["CallResult"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    list_threads: {
        parameters: {
            query?: {
                /** @description Its id or its name. Absent, the threads that you have created. */
                project?: string;
                /** @description The `next` of the page before. */
                before?: string;
                /** @description 50 if absent, and 200 at most. */
                limit?: number;
            };
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Newest first */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Threads"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    create_thread: {
        parameters: {
            query?: never;
            header?: {
                /** @description The same request with the same key makes no second thread */
                "Idempotency-Key"?: string | null;
            };
            path: {
                /** @description The workspace's name. */
                workspace: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NewThread"];
            };
        };
        responses: {
            /** @description On disk */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Thread"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    get_thread: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
                /** @description The thread's id. */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The thread */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Thread"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    delete_thread: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
                /** @description The thread's id. */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Deleted, and its run is cancelled */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    rename_thread: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
                /** @description The thread's id. */
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["ThreadChange"];
            };
        };
        responses: {
            /** @description As it now is */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Thread"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    get_blob: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
                /** @description The thread's id. */
                id: string;
                /** @description As a message gives it. */
                blob: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Its bytes */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/octet-stream": Blob;
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    cancel_run: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
                /** @description The thread's id. */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description No run is under way */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Thread"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    follow_thread: {
        parameters: {
            query?: {
                /** @description The last event that you have. Absent, it begins with the first. */
                after?: number;
                /** @description Ends the stream after this event, and leaves out deltas. */
                through?: number;
            };
            header?: {
                /** @description It goes before `after` */
                "Last-Event-ID"?: number | null;
            };
            path: {
                /** @description The workspace's name. */
                workspace: string;
                /** @description The thread's id. */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Server-sent events */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "text/event-stream": components["schemas"]["ThreadUpdate"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    export_thread: {
        parameters: {
            query?: {
                /** @description `json`, which is the default, or `markdown`. */
                format?: string;
            };
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
                /** @description The thread's id. */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The thread */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Transcript"];
                    "text/markdown": string;
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    list_links: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
                /** @description The thread's id. */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Oldest first, and without their URLs */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ThreadLinks"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    create_link: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
                /** @description The thread's id. */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Its URL is shown this once */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ThreadLink"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    revoke_link: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
                /** @description The thread's id. */
                id: string;
                /** @description The link's id. */
                link: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Revoked */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    list_messages: {
        parameters: {
            query?: {
                /** @description The `next` of the page before. Absent, the newest. */
                before?: number;
                /** @description 50 if absent, and 200 at most. */
                limit?: number;
            };
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
                /** @description The thread's id. */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description One page */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Messages"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    send_message: {
        parameters: {
            query?: never;
            header?: {
                /** @description The same message with the same key is sent once */
                "Idempotency-Key"?: string | null;
            };
            path: {
                /** @description The workspace's name. */
                workspace: string;
                /** @description The thread's id. */
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NewMessage"];
            };
        };
        responses: {
            /** @description On disk */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Receipt"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    retry_run: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
                /** @description The thread's id. */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description With the new run */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Thread"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    list_tokens: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Oldest first */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Tokens"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    create_token: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NewToken"];
            };
        };
        responses: {
            /** @description The only time that its value is shown */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["IssuedToken"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    revoke_token: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
                /** @description The token's id, as listed. */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Revoked */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    list_tools: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description By name */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Tools"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    call_tool: {
        parameters: {
            query?: {
                /** @description Adds what the guest printed and logged to the reply. */
                logs?: boolean;
            };
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
                /** @description The tool's name. */
                tool: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": Record<string, unknown>;
            };
        };
        responses: {
            /** @description The tool succeeded */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["CallResult"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    list_triggers: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description By name */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Triggers"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    get_trigger: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
                /** @description With any `/` in it as `%2F`. */
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The trigger */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["TriggerSummary"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    set_trigger: {
        parameters: {
            query?: {
                /** @description Replaces the secret that signs its webhooks. */
                renew_secret?: boolean;
            };
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
                /** @description With any `/` in it as `%2F`. */
                name: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Trigger"];
            };
        };
        responses: {
            /** @description With its secret, where that is new */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["TriggerSummary"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    remove_trigger: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
                /** @description With any `/` in it as `%2F`. */
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Removed */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    list_firings: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
                /** @description With any `/` in it as `%2F`. */
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Newest first */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Firings"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    pause_trigger: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
                /** @description With any `/` in it as `%2F`. */
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Paused */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["TriggerSummary"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    resume_trigger: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
                /** @description With any `/` in it as `%2F`. */
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Resumed */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["TriggerSummary"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    run_trigger: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
                /** @description With any `/` in it as `%2F`. */
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description It is on disk, and its history tells how it went */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Firing"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    get_usage: {
        parameters: {
            query?: {
                /** @description The first day, in UTC. Absent, the first of this month. */
                since?: string;
                /** @description The last day. */
                until?: string;
                /** @description Some of `day`, `person`, `token` and `model`, with commas. Absent, `model`. */
                by?: string;
            };
            header?: never;
            path: {
                /** @description The workspace's name. */
                workspace: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description In the order of day, person, token and model */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["UsageRows"];
                };
            };
            /** @description The request failed */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
}
