import type { Settings } from "../config/settings.ts";
import { SandboxProcess } from "../sandbox/process.ts";

export function startSandbox({ workspace, permissions, memoryLimit }: Settings): SandboxProcess {
  return new SandboxProcess({ workspaceRoot: workspace.root, permissions, memoryLimitMiB: memoryLimit });
}
