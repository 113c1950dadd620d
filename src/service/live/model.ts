/** What the live page and its server both know. It holds no code of either. */

/** The empty page that a page state is built in. */
export const STATE_FRAME_PATH = "/state-frame";

/** The global that holds the code which names a picked element. */
export const NAMER_GLOBAL = "tabspecNamer";
