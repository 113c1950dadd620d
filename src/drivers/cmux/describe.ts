import * as z from "zod";
import { Progress } from "../../base/progress.ts";
import { connectCmux } from "./socket/mod.ts";

const ANSWER_TIMEOUT_MS = 10_000;
const capabilities = z.object({ socket_path: z.string(), access_mode: z.string() });

export interface CmuxDescription {
  address: string;
  accessMode: string;
}

/** Asks cmux about itself, and changes nothing in it. @throws {EnvironmentError} If it is away, or turns us away. */
export async function describeCmux(socket: string | undefined): Promise<CmuxDescription> {
  await using client = await connectCmux({ socket });
  using progress = new Progress(undefined, ANSWER_TIMEOUT_MS);
  const { socket_path, access_mode } = await client.request(progress, "system.capabilities", {}, capabilities);
  return { address: socket_path, accessMode: access_mode };
}
