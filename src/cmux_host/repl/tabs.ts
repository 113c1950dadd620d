/** The tabs that one session drives. */
import type { App } from "../app.ts";
import type { BrowserTab } from "../browser_tab.ts";
import { openHiddenTab, type Opening } from "../surfaces.ts";
import type { Surface, Workspace } from "../workspace.ts";
import { Attachment, type Holder } from "./attachment.ts";
import { NativeError } from "./native_error.ts";

const STRICT_SESSIONS_PER_TAB = 4;

/** Those of all sessions. */
const attachmentsByTab = new WeakMap<BrowserTab, Set<Attachment>>();

export class SessionTabs implements Holder, AsyncDisposable {
  /** By the surface's id. */
  readonly attached = new Map<string, Attachment>();
  readonly downloads = new Map<string, PromiseWithResolvers<string | undefined>>();
  activeId: string | undefined;
  userAgent: string | undefined;
  readonly #closedIds = new Set<string>();
  #hasEnded = false;

  constructor(
    readonly app: App,
    readonly home: Workspace,
    readonly folder: string,
    readonly emit: (name: string, payload: object) => void,
  ) {}

  get workspace(): Workspace {
    const workspace = !this.#hasEnded && this.app.layout.workspace(this.home.id);
    if (!workspace) throw new NativeError("closed", "The session's workspace has closed");
    return workspace;
  }

  /** Attaches to it, unless that has been done. */
  find(id: string): Attachment {
    const { workspace } = this;
    const known = this.attached.get(id.toUpperCase());
    if (known) return known;
    const surface = this.app.layout.surface(id.toUpperCase());
    if (this.#closedIds.has(id)) throw new NativeError("closed", `Tab ${id} has been closed`);
    if (!surface?.browser) throw new NativeError("not_found", `There is no browser tab ${id}`);
    if (this.app.dialect.hasStrictRepl) {
      const others = [...attachmentsByTab.get(surface.browser.tab) ?? []];
      const problem = surface.pane.workspace !== workspace && "is in another workspace" ||
        others.some(({ isOwn }) => isOwn) && "belongs to another session" ||
        others.length >= STRICT_SESSIONS_PER_TAB && `has ${STRICT_SESSIONS_PER_TAB} sessions already`;
      if (problem) throw new NativeError("denied", `Tab ${id} ${problem}`);
    }
    return this.#attach(surface, false);
  }

  #attach(surface: Surface, isOwn: boolean, opener?: Attachment): Attachment {
    const attachment = new Attachment(this, surface, isOwn, opener?.id);
    const peers = attachmentsByTab.get(attachment.tab) ?? new Set();
    attachmentsByTab.set(attachment.tab, peers.add(attachment));
    this.attached.set(surface.id, attachment);
    attachment.held.defer(() => {
      peers.delete(attachment);
      this.attached.delete(surface.id);
      this.#closedIds.add(surface.id);
    });
    return attachment;
  }

  /** A popup is the session's own only if its opener is. */
  async open(opening: Opening, opener?: Attachment): Promise<Attachment> {
    let attachment: Attachment | undefined;
    // From the moment that it is placed, since a popup's events do not wait.
    const onPlaced = (surface: Surface) => attachment = this.#attach(surface, opener?.isOwn ?? true, opener);
    await openHiddenTab(this.app, opener?.surface.pane.workspace ?? this.workspace, { ...opening, onPlaced });
    if (this.#hasEnded) await attachment!.release();
    return attachment!;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#hasEnded = true;
    await Promise.allSettled([...this.attached.values()].map((attachment) => attachment.release()));
  }
}
