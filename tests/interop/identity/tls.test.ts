// Certificates from OpenSSL, on the host's listener and on a server behind proxy-chain.

import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { createServer, get } from "node:https";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { after, test } from "node:test";
import { Server as ProxyChain } from "proxy-chain";
import { Host, listen, run } from "./host.ts";

/** The proxy's URL must percent-encode these characters. */
const PASSWORD = "p@ss:w/rd%";

const folder = await mkdtemp(join(tmpdir(), "tenon-certificates-"));
after(() => rm(folder, { recursive: true }));
const file = (name: string) => join(folder, name);

async function certify(name: string, issuer: string | null, ...extensions: string[]) {
  const command = [
    "req -x509 -config empty.cnf -newkey rsa:2048 -nodes -days 2",
    `-subj /CN=${name} -keyout ${name}.key -out ${name}.pem`,
    ...(issuer ? [`-CA ${issuer}.pem -CAkey ${issuer}.key`] : []),
    ...extensions.map((extension) => `-addext ${extension}`),
  ];
  await run("openssl", command.join(" ").split(" "), { cwd: folder });
  return readFile(file(`${name}.pem`), "utf8");
}

// The system's configuration would make every certificate an authority.
await writeFile(file("empty.cnf"), "");
const AUTHORITY = ["basicConstraints=critical,CA:true", "keyUsage=keyCertSign"];
const ca = await certify("root", null, ...AUTHORITY);
const intermediate = await certify("intermediate", "root", ...AUTHORITY);
const leaf = await certify("leaf", "intermediate", "subjectAltName=DNS:localhost");
await writeFile(file("chain.pem"), leaf + intermediate);

test("the host's listener", async (t) => {
  const host = await Host.start(t, {
    TENON_TLS_CERT: file("chain.pem"),
    TENON_TLS_KEY: file("leaf.key"),
  });
  const token = await host.tenon(["token", "create", "--role=member"]);

  for (const version of ["TLSv1.2", "TLSv1.3"] as const) {
    await t.test(`serves Node on ${version}, with only the root trusted`, async () => {
      const headers = { authorization: `Bearer ${token}` };
      const options = { ca, headers, minVersion: version, maxVersion: version };
      const [response] = await once(get(`${host.url}/v1/me`, options), "response");
      assert.partialDeepStrictEqual(await json(response), { roles: { default: "member" } });
    });
  }

  await t.test("serves a command that is given the root, and only then", async () => {
    const env = { TENON_URL: host.url, TENON_TOKEN: token };
    await assert.rejects(host.tenon(["whoami"], { env }), /certificate/);
    const who = await host.tenon(["whoami", `--extra-ca=${file("root.pem")}`], { env });
    assert.match(who, /member/);
  });
});

test("a plugin's request", async (t) => {
  const keys = { cert: leaf + intermediate, key: await readFile(file("leaf.key")) };
  const received: unknown[] = [];
  const api = createServer(keys, ({ headers }, response) => {
    received.push(headers["x-api-key"]);
    response.end();
  });
  const address = `localhost:${await listen(t, api)}`;

  const tunnels: string[] = [];
  const proxy = new ProxyChain({
    host: "127.0.0.1",
    port: 0,
    prepareRequestFunction: ({ username, password, hostname, port }) => {
      if (username !== "tenon" || password !== PASSWORD) return { requestAuthentication: true };
      tunnels.push(`${hostname}:${port}`);
      return {};
    },
  });
  await proxy.listen();
  t.after(() => proxy.close(true));
  const proxyWith = (password: string) =>
    `http://tenon:${encodeURIComponent(password)}@127.0.0.1:${proxy.port}`;
  const company = { HTTPS_PROXY: proxyWith(PASSWORD), TENON_EXTRA_CA: file("root.pem") };

  const host = await Host.start(t);
  await host.tenon(["secret", "set", "KEY", `--host=${address}`], { input: "the-real-key" });
  await host.enableProbe(`--allow-host=${address}`, "--secret=KEY");

  /** What the proxy and the API see of one request from a host with that environment. */
  async function send(environment: Record<string, string>) {
    await host.restart(environment);
    tunnels.length = received.length = 0;
    const url = `https://${address}/`;
    await host.probe("http_with", { url, header: "x-api-key", variable: "KEY" });
    return { tunnels, received };
  }

  await t.test("goes through the proxy, with its secret", async () => {
    assert.deepEqual(await send(company), { tunnels: [address], received: ["the-real-key"] });
  });

  await t.test("goes past the proxy to a name in NO_PROXY", async () => {
    const seen = await send({ ...company, NO_PROXY: ".example.com, localhost" });
    assert.deepEqual(seen, { tunnels: [], received: ["the-real-key"] });
  });

  await t.test("fails when the proxy refuses the password", async () => {
    await assert.rejects(
      send({ ...company, HTTPS_PROXY: proxyWith("wrong") }),
      /proxy authorization/,
    );
    assert.deepEqual(received, []);
  });

  await t.test("fails when the authority is not trusted", async () => {
    await assert.rejects(send({ HTTPS_PROXY: company.HTTPS_PROXY }), /certificate/i);
    assert.deepEqual({ tunnels, received }, { tunnels: [address], received: [] });
  });
});
