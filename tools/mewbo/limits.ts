/** The characters in the result of a shell call or a listing. */
export const MAX_SHELL_CHARS = 30_000;
/** The characters in any other result of this catalog. */
export const MAX_RESULT_CHARS = 200_000;
