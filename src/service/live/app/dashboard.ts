/** The page once it has a token: lists beside one thread, run or tool. A narrow screen shows one or the other. */
import { messageOf } from "../../../base/errors.ts";
import { themeButton } from "../../../report/html/app/banner.ts";
import { notice } from "../../../report/html/view/blobs.ts";
import { button, el, withAttributes } from "../../../report/html/view/dom.ts";
import { dim, tag, type Tone } from "../../../report/html/view/labels.ts";
import { currentPlace, type Place } from "./address.ts";
import { type Api, coalesced } from "./api.ts";
import { Detail } from "./detail.ts";
import { type Lists, Sidebar } from "./sidebar.ts";
import { Slot } from "./updating.ts";

function welcome(): HTMLElement {
  const command = `curl -H "Authorization: Bearer $TABSPEC_TOKEN" ${location.origin}/api/runs \\
  -d '{"code": "return 6 * 7"}'`;
  const words = "Threads, runs and tools appear here as they happen. To start a run:";
  return el("div", "detail stack welcome", el("p", "", words), el("pre", "block", command));
}

export class Dashboard {
  readonly #lists: Lists = { threads: [], runs: [], tools: [] };
  readonly #loaded = new Set<keyof Lists>();
  readonly #sidebar = new Sidebar();
  readonly #connection = new Slot((state: [string, Tone]) => tag(...state));
  readonly #trouble = new Slot((text?: string) => text && notice(text));
  readonly #back = button("chip back", "← All", () => location.hash = "");
  readonly #main = withAttributes(el("main"), { tabindex: "-1" });
  readonly #refresh = { thread: this.#loader("threads"), run: this.#loader("runs"), tool: this.#loader("tools") };
  #detail: Detail | undefined;
  #listening: AbortController | undefined;

  constructor(readonly api: Api, readonly onRefused: () => void, onSignOut: () => void) {
    const state = withAttributes(this.#connection.element, { role: "status" });
    const title = el("h1", "", "tabspec ", dim("serve"));
    const signOut = button("chip", "Sign out", onSignOut);
    const banner = el("header", "banner", title, state, this.#trouble.element, themeButton(), signOut);
    document.body.replaceChildren(banner, this.#sidebar.element, this.#main);
    this.followAddress();
  }

  #loader(name: keyof Lists): () => void {
    return coalesced(async () => {
      try {
        Object.assign(this.#lists, { [name]: (await this.api.get<Lists>(name))[name] });
        this.#loaded.add(name);
        this.#trouble.show(undefined);
        if (this.#detail) this.#sidebar.show(this.#lists, this.#detail.place);
        else this.followAddress();
      } catch (error) {
        this.#trouble.show(messageOf(error));
      }
    });
  }

  get #isLoaded(): boolean {
    return this.#loaded.size === Object.keys(this.#lists).length;
  }

  /** What to show when the address names nothing. Never a tool, whose code runs only when it is asked for. */
  #latest(): Place | undefined {
    if (!this.#isLoaded) return undefined;
    const { threads: [thread], runs: [run] } = this.#lists;
    return thread ? { kind: "thread", id: thread.id } : run && { kind: "run", id: run.id };
  }

  followAddress(): void {
    const named = currentPlace();
    const place = named ?? this.#latest();
    document.body.classList.toggle("open", !!named);
    if (!this.#detail?.shows(place)) {
      this.#detail = place && new Detail(this.api, place, this.#main);
      this.#main.replaceChildren(this.#back, this.#detail?.element ?? (this.#isLoaded ? welcome() : ""));
      this.#detail?.refresh();
    }
    this.#sidebar.show(this.#lists, place);
  }

  connect(): void {
    this.disconnect();
    this.#connection.show(["Connecting…", "plain"]);
    this.#listening = new AbortController();
    this.api.listen({
      connected: () => {
        this.#connection.show(["Connected", "good"]);
        for (const refresh of Object.values(this.#refresh)) refresh();
        this.#detail?.refresh();
      },
      changed: (change) => {
        this.#refresh[change.kind]();
        if (this.#detail?.dependsOn(change)) this.#detail.refresh();
      },
      lost: () => this.#connection.show(["Reconnecting…", "warn"]),
      refused: this.onRefused,
    }, this.#listening.signal);
  }

  disconnect(): void {
    this.#listening?.abort();
    this.#connection.show(["Paused", "plain"]);
  }
}
