import * as z from "zod";
import { timeSchema } from "./schemas.ts";

const shutdownSchema = z.strictObject({ signal: z.enum(["SIGINT", "SIGTERM"]), timeout: timeSchema });

export const serverSchema = z.strictObject({
  command: z.string("expected the command that starts the server").min(1),
  name: z.string().min(1).optional(),
  url: z.url({ protocol: /^https?$/, error: "expected a URL such as http://localhost:3000" }).optional(),
  port: z.number().int().min(1).max(65_535).optional(),
  timeout: timeSchema.optional(),
  cwd: z.string().min(1).optional(),
  env: z.record(z.string().regex(/^[^=\0]+$/), z.union([z.string(), z.number().transform(String)], "expected a text"))
    .optional(),
  reuseExistingServer: z.boolean().optional(),
  gracefulShutdown: shutdownSchema.optional(),
}).refine(({ url, port }) => (url === undefined) !== (port === undefined), 'expected either "url" or "port"');

export type WebServerConfig = z.output<typeof serverSchema> & {
  // The rest are only a team's suite's, whose server may also have neither a URL nor a port.
  ignoreHTTPSErrors?: boolean;
  /** It is up once it has written this, whatever it answers. */
  wait?: { stdout?: RegExp; stderr?: RegExp };
  /** Hears of the match. */
  onAwaited?(groups: Record<string, string>): void;
  onOutput?(stream: "stdout" | "stderr", text: string): void;
};

/** One server or a list. Not a union, which would not say which key is wrong. */
export const webServerSchema = z.preprocess(
  (given: z.input<typeof serverSchema> | z.input<typeof serverSchema>[]) => Array.isArray(given) ? given : [given],
  z.array(serverSchema),
);

export function urlOf({ url, port }: WebServerConfig): string {
  return url ?? `http://localhost:${port}/`;
}
