import * as z from "zod";

export const webServerSchema = z.strictObject({ command: z.string().min(1), url: z.url({ protocol: /^https?$/ }) });
