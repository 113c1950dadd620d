/** The selected frame's document. Older releases fall back to the top one without a word. */
export default function selectedDocument(selector: string, mustExist: boolean): Document {
  // Where this is inlined, a bare `document` is the constant that it is about to fill.
  const found = self.document.querySelector<HTMLIFrameElement>(selector)?.contentDocument;
  if (!found && mustExist) throw new Error("The selected frame is no longer available");
  return found ?? self.document;
}
