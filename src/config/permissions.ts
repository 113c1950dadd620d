import * as z from "zod";

const list = z.array(z.string().min(1)).optional();

export const permissionsSchema = z.strictObject({
  read: list,
  write: list,
  env: list,
  net: list,
  run: list,
  sys: list,
  import: list,
});

export type Permissions = z.infer<typeof permissionsSchema>;
