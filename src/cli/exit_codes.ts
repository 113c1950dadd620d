import { DamagedRunError, UsageError } from "../base/errors.ts";

export const EXIT_NOT_WELL = 1;
export const EXIT_USAGE = 2;
export const EXIT_ENVIRONMENT = 3;
export const EXIT_INTERRUPTED = 130;

export function exitCodeOf(error: unknown): number {
  if (error instanceof DamagedRunError) return EXIT_NOT_WELL;
  return error instanceof UsageError ? EXIT_USAGE : EXIT_ENVIRONMENT;
}
