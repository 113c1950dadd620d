import { type Project, TABSPEC } from "../apps/app.ts";
import type { Step } from "./jobs.ts";
import { inShell, Tool } from "./tool.ts";

export class Tabspec extends Tool {
  constructor(readonly project: Project) {
    super();
  }

  command(...args: string[]): Promise<string> {
    return inShell(this.project.folder, [TABSPEC, ...args]);
  }

  #exec(code: string): Promise<string> {
    return this.counted(() => this.command("exec", "--tab", "job", code));
  }

  #callOf(step: Step): [string, ...string[]] {
    if (step.kind === "open") return ["goto", step.path];
    if (step.kind === "wait") return ["waitForText", step.text];
    const selector = this.selectorOf(step.target);
    if (step.kind === "drag") return ["drag", selector, this.selectorOf(step.to)];
    return step.kind === "fill" ? ["fill", selector, step.text] : ["click", selector];
  }

  protected play(steps: Step[], andLook: boolean): Promise<string> {
    const lines = steps.map((step) => this.#callOf(step))
      .map(([name, ...args]) => `await tab.${name}(${args.map((arg) => JSON.stringify(arg)).join(", ")});`);
    return this.#exec(
      [...lines, ...andLook ? ["return await tab.ariaSnapshot({ interactive: true });"] : []].join("\n"),
    );
  }

  protected investigate(): Promise<string> {
    return this.#exec("return await tab.requests({ failed: true });");
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.command("tabs", "close", "--all");
  }
}
