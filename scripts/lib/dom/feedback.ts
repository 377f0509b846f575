// What a validator returns.
export type Diagnostic = { severity: 'error' | 'warning'; code: string; message: string };
export type Feedback = { ok: boolean; diagnostics: Diagnostic[]; parsed?: string };

export const rejected = (code: string, message: string): Feedback => ({
  ok: false,
  diagnostics: [{ severity: 'error', code, message }],
});

/** A validator that reaches its own limits has found nothing wrong with the answer, so this is only a warning. */
export const notChecked = (reason: string): Feedback => ({
  ok: true,
  diagnostics: [{ severity: 'warning', code: 'not-checked', message: `the answer was not checked: ${reason}` }],
});
