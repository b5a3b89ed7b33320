import { QueryClientProvider } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Redirect, Route, Router, Switch } from "wouter";
import { useSignedIn } from "../host/client.ts";
import { queryClient } from "../host/queries.ts";
import { Toasts } from "../ui/toast.tsx";
import { ErrorBoundary } from "./error-boundary.tsx";
import { signInPath } from "./return-path.ts";
import { SignIn } from "./sign-in.tsx";
import { SignedIn } from "./signed-in.tsx";

export function App(): ReactNode {
  const signedIn = useSignedIn();
  return (
    <QueryClientProvider client={queryClient}>
      <ErrorBoundary>
        <Router base="/console">
          <Switch>
            <Route path="/sign-in" component={SignIn} />
            <Route>
              {() => (signedIn ? <SignedIn /> : <Redirect to={signInPath()} replace />)}
            </Route>
          </Switch>
        </Router>
      </ErrorBoundary>
      <Toasts />
    </QueryClientProvider>
  );
}
