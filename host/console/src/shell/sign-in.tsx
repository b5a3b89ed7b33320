import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useEffect, useState } from "react";
import { Redirect } from "wouter";
import { tenon, useHostQuery } from "#host";
import { Button, ErrorNotice, Form, Loading, TextField, useNavigate } from "#ui";
import { announceSession, useSignedIn } from "../host/client.ts";
import { queryClient } from "../host/queries.ts";
import { Doorway } from "./doorway.tsx";
import { keepReturnPath, returnPath } from "./return-path.ts";

/** The sign-in that the address carries: a one-time link, or an OIDC issuer's answer. */
function carriedSignIn(): (() => Promise<unknown>) | undefined {
  const { search, hash } = location;
  const link = new URLSearchParams(hash.slice(1)).get("link");
  if (link) return () => tenon.session.signIn({ link });
  const query = new URLSearchParams(search);
  if (query.has("code") || query.has("error")) {
    return () => tenon.session.finishOidc(sessionStorage, search);
  }
}

export function SignIn(): ReactNode {
  const navigate = useNavigate();
  const signedIn = useSignedIn();
  const [next] = useState(returnPath);
  const [user, setUser] = useState("");
  const [password, setPassword] = useState("");
  const methods = useHostQuery(["sign-in"], (tenon) => tenon.session.methods());

  const enter = async (signIn: () => Promise<unknown>): Promise<void> => {
    await signIn();
    // What was read for the person before is not for this one.
    queryClient.clear();
    announceSession();
  };
  const carried = useMutation({ mutationFn: enter });
  const leave = useMutation({
    mutationFn: async () => {
      keepReturnPath(next);
      location.assign(await tenon.session.beginOidc(sessionStorage));
    },
  });

  const { mutate } = carried;
  useEffect(() => {
    const take = (): void => {
      const signIn = carriedSignIn();
      if (!signIn) return;
      // A code works once, and is kept out of the history.
      navigate("/sign-in", { replace: true });
      mutate(signIn);
    };
    take();
    // A link that is pasted over this page changes only the fragment, and loads nothing.
    window.addEventListener("hashchange", take);
    return () => window.removeEventListener("hashchange", take);
  }, [mutate, navigate]);

  if (carried.isPending || carriedSignIn()) {
    return (
      <Doorway title="Signing in">
        <Loading />
      </Doorway>
    );
  }
  if (signedIn) return <Redirect to={next} replace />;
  const error = leave.error ?? carried.error;
  return (
    <Doorway
      title="Sign in"
      footer={
        <>
          No password? Run <code>tenon console</code> on the host for a one-time link, or ask an
          administrator to invite you.
        </>
      }
    >
      {error && <ErrorNotice error={error} />}
      <Form
        submit="Sign in"
        onSubmit={() => enter(() => tenon.session.signIn({ password: { user, password } }))}
      >
        <TextField
          label="Email or user name"
          name="username"
          autoComplete="username"
          autoFocus
          isRequired
          value={user}
          onChange={setUser}
        />
        <TextField
          label="Password"
          name="password"
          type="password"
          autoComplete="current-password"
          isRequired
          value={password}
          onChange={setPassword}
        />
      </Form>
      {methods.data?.oidc && (
        <Button isPending={leave.isPending} onPress={() => leave.mutate()}>
          Continue with single sign-on
        </Button>
      )}
    </Doorway>
  );
}
