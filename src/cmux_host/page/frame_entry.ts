/** The selected frame's document. If that is gone it is the top one, without a word. */
export default function selectedDocument(selector: string): Document {
  // Where this is inlined, a bare `document` is the constant that it is about to fill.
  return self.document.querySelector<HTMLIFrameElement>(selector)?.contentDocument ?? self.document;
}
