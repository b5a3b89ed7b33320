import type { LucideIcon } from "lucide-react";
import { type ComponentProps, Fragment, lazy, type ReactNode, Suspense } from "react";
import { useRights, useWorkspace } from "#host";
import {
  DialogButton,
  Empty,
  LinkButton,
  Loaded,
  Notice,
  Page,
  Select,
  Sentence,
  useSearchParam,
} from "#ui";
import { useEnabled } from "../pages/plugins/queries.ts";
import { type Service, serviceOf, useServices } from "./service.ts";

const ConsentDialog = lazy(async () => ({
  default: (await import("../pages/plugins/grant/consent-dialog.tsx")).ConsentDialog,
}));

interface ServicePageProps extends Pick<ComponentProps<typeof Page>, "title" | "description"> {
  plugin: string;
  icon: LucideIcon;
  back?: { href: string; label: string };
  actions?: (service: Service) => ReactNode;
  children: (service: Service) => ReactNode;
}

/** A page that needs a built-in service. Where a workspace has copies of it, `?service=` names one. */
export function ServicePage(props: ServicePageProps): ReactNode {
  const { plugin, title, description, back, actions, children } = props;
  const [workspace, can, services] = [useWorkspace(), useRights(), useServices()];
  const [wanted, choose] = useSearchParam("service");
  const copies = services.data?.filter((it) => it.plugin === plugin) ?? [];
  const named = copies.find(({ name }) => name === (wanted || plugin));
  const summary = wanted ? named : (named ?? copies[0]);
  const service = summary && serviceOf(summary, workspace, can);
  return (
    <Page
      {...{ title, description }}
      back={back && { ...back, href: service?.href(back.href) ?? back.href }}
      actions={
        <>
          {!back && copies.some((it) => it !== summary) && (
            <Select
              label="Service"
              hideLabel
              options={copies.map(({ name }) => name)}
              value={service?.name ?? wanted}
              onChange={choose}
            />
          )}
          {service && actions?.(service)}
        </>
      }
    >
      <Loaded query={services}>
        {() =>
          service ? (
            <Fragment key={service.name}>
              {can.manage && !back && <Ungranted name={service.name} />}
              {children(service)}
            </Fragment>
          ) : (
            <Absent {...props} name={wanted || plugin} />
          )
        }
      </Loaded>
    </Page>
  );
}

function Absent({ plugin, name, icon }: ServicePageProps & { name: string }): ReactNode {
  const can = useRights();
  const problem = useEnabled().data?.plugins.find((it) => it.name === name)?.problem;
  if (problem) {
    return (
      <Notice
        tone="danger"
        title={`The ${name} service is not working`}
        action={<LinkButton href={`/plugins/${name}`}>See the plugin</LinkButton>}
      >
        <Sentence text={problem} />
      </Notice>
    );
  }
  const enable = can.manage && name === plugin && (
    <DialogButton label={`Enable ${plugin}`} variant="primary">
      {(close) => (
        <Suspense>
          <ConsentDialog plugin={plugin} onClose={close} />
        </Suspense>
      )}
    </DialogButton>
  );
  return (
    <Empty icon={icon} title={`The ${name} service is not enabled`} action={enable}>
      {can.manage
        ? "You see what it asks for before it gets anything."
        : "An admin of this workspace can enable it."}
    </Empty>
  );
}

/** Without a part of its grant a service does less, and mostly with no error. */
function Ungranted({ name }: { name: string }): ReactNode {
  const requests = useEnabled().data?.plugins.find((it) => it.name === name)?.requests;
  if (!requests?.length) return null;
  return (
    <Notice
      action={
        <LinkButton small href={`/plugins/${name}`}>
          See its grant
        </LinkButton>
      }
    >
      It has not been granted all that it asks for, so it may do less than this page says.
    </Notice>
  );
}
