import { Compass, Lock } from "lucide-react";
import { lazy, type ReactNode, Suspense } from "react";
import { Route, Switch } from "wouter";
import { useRights } from "#host";
import { Empty, LinkButton, Loading, Page, type PageRoute } from "#ui";

const folders = import.meta.glob<PageRoute[]>("../pages/*/routes.ts", {
  eager: true,
  import: "routes",
});

const pages = Object.values(folders)
  .flat()
  .map((route) => ({ ...route, Component: lazy(route.load) }));

const audience = {
  use: "members",
  manage: "this workspace's admins",
  manageHost: "host administrators",
};

export function Pages(): ReactNode {
  const can = useRights();
  const home = <LinkButton href="/">Go home</LinkButton>;
  return (
    <Suspense
      fallback={
        <div className="page">
          <Loading />
        </div>
      }
    >
      <Switch>
        {pages.map(({ path, needs, Component }) => (
          <Route key={path} path={path}>
            {needs && !can[needs] ? (
              <Page title="No access">
                <Empty icon={Lock} title={`This page is for ${audience[needs]}`} action={home}>
                  Your role here is {can.role}. An admin can change that.
                </Empty>
              </Page>
            ) : (
              <Component />
            )}
          </Route>
        ))}
        <Route>
          <Page title="Not found">
            <Empty icon={Compass} title="There is no page at this address" action={home} />
          </Page>
        </Route>
      </Switch>
    </Suspense>
  );
}
