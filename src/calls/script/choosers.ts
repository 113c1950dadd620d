/** The answers to a file chooser. They are made on its input's handle. */
import type { Call, Calls } from "../core/call.ts";
import type { OnTab } from "../core/scope.ts";
import { ON_LOCATOR } from "./elements.ts";

/** An input that was made on the fly is seldom in the page, and only a lenient target reaches it there. */
function answering(name: string, base: Call<OnTab>): Call<OnTab> {
  return {
    ...base,
    name,
    isInternal: true,
    run: (scope, args) => base.run({ ...scope, target: { ...scope.target, isLenient: true } }, args),
  };
}

export const CHOOSER_ANSWERS: Calls<OnTab> = {
  "internal.accept": answering("fileChooser.accept", ON_LOCATOR.uploadFile!),
  "internal.cancel": answering("fileChooser.cancel", ON_LOCATOR.dispatchEvent!),
};
