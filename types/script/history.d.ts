/** What has happened in a tab. */

// deno-lint-ignore no-empty-interface
export interface History {}
