export const DEFAULT_TAB = "main";
export const MAX_TAB_NAME_CHARS = 64;
