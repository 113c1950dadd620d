export interface DialogRecord {
  type: "alert" | "confirm" | "prompt";
  message: string;
  default_text: string | null;
  timestamp_ms: number;
}

/** What the host keeps on `window`, in sight of the page, as cmux does. */
export interface HostGlobals {
  __cmuxConsoleLog?: object[];
  __cmuxErrorLog?: object[];
  __cmuxDialogs?: { queue: DialogRecord[]; confirm: boolean; prompt: string | null };
}

export function keepLast<T>(list: T[], item: T, limit: number): void {
  list[list.length] = item;
  if (list.length > limit) list.shift();
}
