/** Mounted tools, a file each. Their pages stay on disk. */
import * as z from "zod";
import { quote } from "../../base/text.ts";
import { HttpError, paramsSchema } from "../http/answers.ts";
import { Shelf } from "../state/shelf.ts";
import type { ToolSummary } from "./model.ts";

const MAX_TOOLS = 200;
const ID_BYTES = 24;
const ID = new RegExp(`^[0-9a-f]{${ID_BYTES * 2}}$`);

const storedSchema = z.object({
  spec: z.string(),
  title: z.string(),
  params: paramsSchema,
  page: z.string().optional(),
  mountedAt: z.string(),
});

type Stored = z.infer<typeof storedSchema>;
export type Tool = Omit<ToolSummary, "url">;

function toolOf(id: string, { page, ...rest }: Stored): Tool {
  return { id, ...rest, hasPage: page !== undefined };
}

export class ToolStore {
  readonly #shelf: Shelf<Stored>;
  #loading: Promise<Map<string, Tool>> | undefined;
  #beingSaved = 0;

  constructor(folder: string) {
    this.#shelf = new Shelf(folder, storedSchema);
  }

  get #tools(): Promise<Map<string, Tool>> {
    return this.#loading ??= this.#load();
  }

  async #load(): Promise<Map<string, Tool>> {
    const tools = new Map<string, Tool>();
    for (const id of await this.#shelf.names()) {
      const stored = ID.test(id) && await this.#shelf.read(id);
      if (stored) tools.set(id, toolOf(id, stored));
    }
    return tools;
  }

  /** Newest first. */
  async list(): Promise<Tool[]> {
    return [...(await this.#tools).values()].sort((a, b) => a.mountedAt.localeCompare(b.mountedAt)).reverse();
  }

  /** @returns Its id, which is all that it takes to use it. @throws {HttpError} 429 or 500 */
  async add(tool: Omit<Stored, "mountedAt">): Promise<string> {
    const tools = await this.#tools;
    if (tools.size + this.#beingSaved >= MAX_TOOLS) {
      throw new HttpError(429, `Cannot mount the tool: there are ${MAX_TOOLS}`, "Remove one: DELETE /api/tools/:id");
    }
    const id = crypto.getRandomValues(new Uint8Array(ID_BYTES)).toHex();
    const stored = { ...tool, mountedAt: new Date().toISOString() };
    this.#beingSaved++;
    const isSaved = await this.#shelf.save(id, () => stored);
    this.#beingSaved--;
    if (!isSaved) throw new HttpError(500, "Cannot mount the tool: it cannot be stored", "See the server's output");
    tools.set(id, toolOf(id, stored));
    return id;
  }

  /** @throws {HttpError} 404 */
  async get(id: string): Promise<Tool> {
    const tool = (await this.#tools).get(id);
    if (tool) return tool;
    throw new HttpError(404, `There is no tool ${quote(id)}: it was removed, or never mounted`, "Mount it again");
  }

  /** @throws {HttpError} 500 */
  async pageOf({ id }: Tool): Promise<string> {
    const page = (await this.#shelf.read(id))?.page;
    if (page !== undefined) return page;
    throw new HttpError(500, "Cannot show the tool: its file is gone or damaged", "Remove it, and mount it again");
  }

  /** @throws {HttpError} 404 */
  async remove(id: string): Promise<void> {
    await this.get(id);
    (await this.#tools).delete(id);
    await this.#shelf.remove(id);
  }
}
