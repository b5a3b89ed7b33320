import {
  Activity,
  Bot,
  Boxes,
  Brain,
  ChartColumn,
  Container,
  Cpu,
  FlaskConical,
  Folder,
  Gamepad2,
  Gauge,
  GraduationCap,
  HardDriveDownload,
  House,
  KeyRound,
  Library,
  LockKeyhole,
  type LucideIcon,
  MessageSquare,
  Music,
  Puzzle,
  RadioReceiver,
  ScrollText,
  Server,
  ShieldCheck,
  Stamp,
  Users,
  Zap,
} from "lucide-react";
import type { PageRoute } from "#ui";

export interface Destination {
  href: string;
  label: string;
  icon: LucideIcon;
  needs?: PageRoute["needs"];
  /** The fleet's service that it is the page of. Most workspaces have no use for those. */
  plugin?: string;
}

/** The sidebar's links, by the heading above them. */
export const destinations: Record<string, Destination[]> = {
  "": [
    { href: "/", label: "Home", icon: House },
    { href: "/chat", label: "Chat", icon: MessageSquare, needs: "use" },
    { href: "/approvals", label: "Approvals", icon: Stamp },
    { href: "/projects", label: "Projects and files", icon: Folder },
  ],
  Build: [
    { href: "/agents", label: "Agents", icon: Bot },
    { href: "/plugins", label: "Plugins", icon: Puzzle },
    { href: "/services", label: "Services", icon: Server },
    { href: "/playground", label: "Playground", icon: FlaskConical },
    { href: "/sandboxes", label: "Sandboxes", icon: Container },
    { href: "/models", label: "Models", icon: Cpu },
    { href: "/triggers", label: "Triggers", icon: Zap, needs: "use" },
  ],
  Teach: [
    { href: "/knowledge", label: "Knowledge", icon: Library, needs: "use" },
    { href: "/memory", label: "Memory", icon: Brain, needs: "use" },
    { href: "/skills", label: "Skills", icon: GraduationCap, needs: "use" },
  ],
  Fleet: [
    { href: "/devices", label: "Devices", icon: RadioReceiver, needs: "use" },
    { href: "/updates", label: "Updates", icon: HardDriveDownload, needs: "manage", plugin: "ota" },
    { href: "/telemetry", label: "Telemetry", icon: Gauge, needs: "use", plugin: "telemetry" },
    { href: "/content", label: "Content", icon: Music, needs: "manage", plugin: "content" },
    { href: "/gameplay", label: "Gameplay", icon: Gamepad2, needs: "use", plugin: "gameplay" },
  ],
  Watch: [
    { href: "/activity", label: "Activity", icon: Activity },
    { href: "/usage", label: "Usage and budgets", icon: ChartColumn },
    { href: "/audit", label: "Audit log", icon: ScrollText, needs: "manage" },
  ],
  Access: [
    { href: "/secrets", label: "Secrets", icon: LockKeyhole, needs: "use" },
    { href: "/policy", label: "Policy", icon: ShieldCheck },
    { href: "/members", label: "Members", icon: Users, needs: "manage" },
    { href: "/tokens", label: "Tokens", icon: KeyRound },
    { href: "/workspaces", label: "Workspaces", icon: Boxes },
  ],
};
