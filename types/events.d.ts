/** What happens to a tab. */
import type { TimeOptions } from "./values.d.ts";

export type DialogType = "alert" | "confirm" | "prompt" | "beforeunload";

/** An open dialog. Unanswered, it falls to the dialog policy in a script, and stays open on a module's page. */
export interface Dialog {
  type(): DialogType;
  message(): string;
  defaultValue(): string;
  accept(promptText?: string): Promise<void>;
  dismiss(): Promise<void>;
}

export interface AnsweredDialog {
  type: DialogType;
  message: string;
  accepted: boolean;
}

export interface ConsoleMessage {
  /** Such as `log` or `error`. */
  type(): string;
  text(): string;
}

export type Predicate<Value> = (value: Value) => unknown;

/** `Heard` maps each event to what a listener gets, and `Arrived` to what a wait gives. */
export interface Listening<Heard, Arrived = Heard> {
  on<Name extends keyof Heard>(event: Name, listener: (value: Heard[Name]) => unknown): this;
  once<Name extends keyof Heard>(event: Name, listener: (value: Heard[Name]) => unknown): this;
  off<Name extends keyof Heard>(event: Name, listener: (value: Heard[Name]) => unknown): this;
  removeListener<Name extends keyof Heard>(event: Name, listener: (value: Heard[Name]) => unknown): this;
  waitForEvent<Name extends keyof Arrived>(
    event: Name,
    options?: Predicate<Arrived[Name]> | TimeOptions & { predicate?: Predicate<Arrived[Name]> },
  ): Promise<Arrived[Name]>;
}
