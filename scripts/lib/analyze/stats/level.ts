/** The chance of any false verdict in a study, shared among its comparisons. */
export const ALPHA = 0.05;
