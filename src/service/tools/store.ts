/** Mounted tools on disk, a file each. Nothing is kept in memory, since other servers share the folder. */
import { join } from "node:path";
import * as z from "zod";
import { messageOf } from "../../base/errors.ts";
import { quote } from "../../base/text.ts";
import { writeAtomically } from "../../evidence/run_folder.ts";
import { HttpError, paramsSchema } from "../http/answers.ts";

const FORMAT = 1;
const MAX_TOOLS = 200;
const ID_BYTES = 24;
const ID = new RegExp(`^[0-9a-f]{${ID_BYTES * 2}}$`);

const toolSchema = z.object({
  format: z.literal(FORMAT),
  spec: z.string(),
  title: z.string(),
  params: paramsSchema,
  page: z.string().optional(),
  mountedAt: z.string(),
});

export type Tool = z.infer<typeof toolSchema>;

function notFound(id: string): HttpError {
  return new HttpError(404, `Cannot find the tool ${quote(id)}: it was removed, or never mounted`, "Mount it again");
}

function unusable(cause: string, next = "Remove it, and mount it again"): HttpError {
  return new HttpError(500, `Cannot read the tool: ${cause}`, next);
}

function parseTool(text: string): Tool {
  let raw: { format?: unknown } | null = null;
  try {
    raw = JSON.parse(text);
  } catch { /* Refused below. */ }
  if (typeof raw?.format === "number" && raw.format > FORMAT) {
    throw unusable(`its format ${raw.format} is newer than this tabspec`, "Update tabspec");
  }
  const checked = toolSchema.safeParse(raw);
  if (checked.success) return checked.data;
  throw unusable("its file is damaged");
}

export class ToolStore {
  constructor(readonly folder: string) {}

  #path(id: string): string {
    if (!ID.test(id)) throw notFound(id);
    return join(this.folder, `${id}.json`);
  }

  async ids(): Promise<string[]> {
    const entries = await Array.fromAsync(Deno.readDir(this.folder)).catch((error) => {
      if (error instanceof Deno.errors.NotFound) return [];
      throw error;
    });
    return entries.map(({ name }) => /^(.*)\.json$/.exec(name)?.[1] ?? "").filter((id) => ID.test(id));
  }

  /** @returns Its id, which is all that it takes to use it. @throws {HttpError} 429 or 500 */
  async add(tool: Omit<Tool, "format" | "mountedAt">): Promise<string> {
    if ((await this.ids()).length >= MAX_TOOLS) {
      throw new HttpError(429, `Cannot mount the tool: there are ${MAX_TOOLS}`, "Remove one: DELETE /api/tools/:id");
    }
    const id = crypto.getRandomValues(new Uint8Array(ID_BYTES)).toHex();
    const stored: Tool = { format: FORMAT, ...tool, mountedAt: new Date().toISOString() };
    try {
      await Deno.mkdir(this.folder, { recursive: true, mode: 0o700 });
      await writeAtomically(this.#path(id), JSON.stringify(stored));
    } catch (error) {
      throw new HttpError(500, `Cannot store the tool: ${messageOf(error)}`, `Make ${this.folder} writable`);
    }
    return id;
  }

  /** A tool's page may see these errors, so they name no path. @throws {HttpError} 404 or 500 */
  async get(id: string): Promise<Tool> {
    const text = await Deno.readTextFile(this.#path(id)).catch((error: Error) => {
      throw error instanceof Deno.errors.NotFound ? notFound(id) : unusable(`its file does not open (${error.name})`);
    });
    return parseTool(text);
  }

  /** @throws {HttpError} 404 */
  async remove(id: string): Promise<void> {
    await Deno.remove(this.#path(id)).catch((error) => {
      throw error instanceof Deno.errors.NotFound ? notFound(id) : error;
    });
  }
}
