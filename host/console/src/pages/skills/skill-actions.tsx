import type { ReactNode } from "react";
import { useNavigate } from "#ui";
import { RowMenu, removal } from "../../manage/index.ts";
import type { OfService } from "../../services/index.ts";

export function SkillActions({ service, name }: OfService & { name: string }): ReactNode {
  const navigate = useNavigate();
  const remove = async (): Promise<void> => {
    await service.call("remove", { name });
    navigate(service.href("/skills"), { replace: true });
  };
  const warning = "All its versions are deleted, and agents no longer get it.";
  return (
    <RowMenu
      of={name}
      actions={[service.offers("remove") && removal({ verb: "Remove", name, warning, remove })]}
    />
  );
}
