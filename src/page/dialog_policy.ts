export interface Dialog {
  type: "alert" | "confirm" | "prompt" | "beforeunload";
  message: string;
  defaultValue: string;
}

export interface DialogAnswer {
  accepted: boolean;
  promptText?: string;
}

export interface DialogPolicy {
  /** Without it, only leaving a page is accepted. */
  action?: "accept" | "dismiss";
  promptText?: string;
}

/** Fills in what a prompt gets, and drops text that no prompt asked for. */
export function completeAnswer(dialog: Dialog, { accepted, promptText }: DialogAnswer): DialogAnswer {
  return accepted && dialog.type === "prompt"
    ? { accepted, promptText: promptText ?? dialog.defaultValue }
    : { accepted };
}

export function answerByPolicy(dialog: Dialog, { action, promptText }: DialogPolicy): DialogAnswer {
  return completeAnswer(dialog, {
    accepted: action ? action === "accept" : dialog.type === "beforeunload",
    promptText,
  });
}
