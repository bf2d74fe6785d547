/** The characters in a shell result or a listing of the `mewbo` catalog. */
export const MAX_SHELL_CHARS = 30_000;
/** The characters in a read or a diff of the `mewbo` catalog. */
export const MAX_RESULT_CHARS = 200_000;
