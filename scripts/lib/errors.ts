export const EXIT = { done: 0, failed: 1, input: 2, drift: 3, incomplete: 4 } as const;

/** A failure that the user can act on. The message gives the place, the cause and the next step. */
export class UserError extends Error {
  readonly exitCode: number;
  constructor(message: string, exitCode: number) {
    super(message);
    this.exitCode = exitCode;
  }
}

export const badInput = (message: string): UserError => new UserError(message, EXIT.input);
export const tampered = (message: string): UserError => new UserError(message, EXIT.drift);
export const incomplete = (message: string): UserError => new UserError(message, EXIT.incomplete);

export const messageOf = (error: unknown): string => error instanceof Error ? error.message : String(error);
export const codeOf = (error: unknown): string | undefined => (error as NodeJS.ErrnoException | undefined)?.code;
