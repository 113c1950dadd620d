import { act, scroll } from "./actions.ts";
import { count, find, findAt } from "./find.ts";
import { sendKey } from "./keys.ts";
import { diagnose, sample, snapshot } from "./snapshot.ts";
import { addStyle, answerDialog, checkFrame, readLog, readStorage, writeStorage } from "./state.ts";

/** Each takes the selected frame's document first. */
export default {
  act,
  addStyle,
  answerDialog,
  checkFrame,
  count,
  diagnose,
  find,
  findAt,
  readLog,
  readStorage,
  sample,
  scroll,
  sendKey,
  snapshot,
  writeStorage,
};
