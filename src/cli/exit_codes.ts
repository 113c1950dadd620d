export const EXIT_NOT_WELL = 1;
export const EXIT_USAGE = 2;
export const EXIT_ENVIRONMENT = 3;
